#include "drawing.hpp"

#include <opencv2/imgproc.hpp>

namespace ssd_detect {
namespace {

constexpr int font = cv::FONT_HERSHEY_SIMPLEX;

//! Light enough for black text. Steps of the golden angle keep neighbouring classes apart.
cv::Scalar colourOf(int classId) {
    const cv::Mat3b hsv(1, 1, cv::Vec3b(static_cast<uchar>(std::abs(classId) * 69 % 180), 160, 255));
    cv::Mat3b bgr;
    cv::cvtColor(hsv, bgr, cv::COLOR_HSV2BGR);
    return bgr(0, 0);
}

void drawCaption(cv::Mat& image, const Detection& found, double zoom) {
    const std::string text = found.label + cv::format(" %.2f", found.score);
    const int margin = cvRound(2 * zoom);
    int baseline = 0;
    const cv::Size letters = cv::getTextSize(text, font, 0.5 * zoom, cvRound(zoom), &baseline);
    const cv::Size plate(letters.width + 2 * margin, letters.height + baseline + margin);
    const cv::Point corner(std::max(0, std::min(found.left, image.cols - plate.width)),
                           std::max(0, found.top - plate.height));
    cv::rectangle(image, cv::Rect(corner, plate), colourOf(found.classId), cv::FILLED);
    cv::putText(image, text, corner + cv::Point(margin, margin + letters.height), font, 0.5 * zoom, cv::Scalar::all(0),
                cvRound(zoom), cv::LINE_AA);
}

} // namespace

void drawDetections(cv::Mat& image, const std::vector<Detection>& detections) {
    const double zoom = std::max(1.0, std::max(image.cols, image.rows) / 1000.0);
    for (const Detection& found : detections)
        cv::rectangle(image, cv::Point(found.left, found.top), cv::Point(found.right - 1, found.bottom - 1),
                      colourOf(found.classId), cvRound(2 * zoom));
    // The surest caption goes on top.
    for (auto found = detections.rbegin(); found != detections.rend(); ++found)
        drawCaption(image, *found, zoom);
}

} // namespace ssd_detect
