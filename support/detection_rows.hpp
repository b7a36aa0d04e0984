#pragma once

#include <opencv2/core.hpp>

namespace support {

//! A Detector's answer for a frame of `size`, as a DetectionOutput blob with the shape of `like`.
template <typename Detections>
cv::Mat detectionRows(const Detections& detections, cv::Size2f size, const cv::Mat& like) {
    CV_Assert(7 * detections.size() <= like.total());
    cv::Mat rows = cv::Mat::zeros(like.dims, like.size.p, CV_32F);
    auto* row = rows.ptr<cv::Vec<float, 7>>();
    for (const auto& [label, score, box] : detections)
        *row++ = {0,
                  static_cast<float>(label),
                  score,
                  box.x / size.width,
                  box.y / size.height,
                  box.br().x / size.width,
                  box.br().y / size.height};
    return rows;
}

} // namespace support
