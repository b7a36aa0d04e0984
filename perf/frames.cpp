#include "perf/frames.hpp"

#include "support/detection_rows.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

namespace perf {
namespace {

namespace engine = cv::ocl4dnn_ext;
using Clock = std::chrono::steady_clock;
using Detections = std::vector<engine::Detection>;

class Stream {
public:
    Stream(const Row& row, int index, const engine::DetectorSettings& settings) : accuracy_(row.accuracy) {
        std::vector<cv::Mat> images;
        cv::dnn::imagesFromBlob(row.model->input(row.size, 1, index), images);
        images[0].convertTo(frame_, CV_8U, 1 / settings.scale, settings.mean[0]);
        cv::resize(frame_, frame_, {640, 480});
        cv::dnn::Net net = row.model->freshNet();
        net.setInput(cv::dnn::blobFromImage(frame_, settings.scale, settings.size, settings.mean));
        // With the scores, without which no tie in NMS can be told from a wrong box.
        const support::Reference::Output reference = support::cpuReference(net, {}, row.model->rules()).outputs.at(0);
        expected_ = reference.blob;
        rules_ = reference.rules.value();
    }

    //! Returns each frame's milliseconds.
    std::vector<double> runUntil(Clock::time_point end, engine::Detector& detector) {
        std::vector<double> times;
        for (Clock::time_point start = Clock::now(); start < end || times.size() < 3; start = Clock::now()) {
            last_ = detector.detect(frame_);
            times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        }
        return times;
    }

    //! Hands in each frame before it waits for the one before. Returns their number.
    size_t streamUntil(Clock::time_point end, engine::Detector& detector) {
        size_t frames = 1;
        std::future<Detections> earlier = detector.submit(frame_);
        for (; Clock::now() < end; ++frames)
            last_ = std::exchange(earlier, detector.submit(frame_)).get();
        last_ = earlier.get();
        return frames;
    }

    support::Comparison checkLast() const {
        const cv::Mat actual = support::detectionRows(last_, frame_.size(), expected_);
        return support::compareDetections(actual, expected_, rules_, accuracy_);
    }

private:
    cv::Mat frame_;
    cv::Mat expected_;
    support::DetectionRules rules_;
    support::Accuracy accuracy_;
    Detections last_;
};

double millisecondsPerFrame(std::vector<Stream>& streams, engine::Detector& detector, int milliseconds) {
    const Clock::time_point start = Clock::now();
    const Clock::time_point end = start + std::chrono::milliseconds(milliseconds);
    if (streams.size() == 1) {
        std::vector<double> times = streams[0].runUntil(end, detector);
        std::sort(times.begin(), times.end());
        return times[times.size() / 2];
    }
    std::vector<std::future<size_t>> counts;
    for (Stream& stream : streams)
        counts.push_back(std::async(std::launch::async, [&] { return stream.streamUntil(end, detector); }));
    size_t frames = 0;
    for (std::future<size_t>& count : counts)
        frames += count.get();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count() / static_cast<double>(frames);
}

} // namespace

Measurement measureFrames(const Row& row, double tuningSeconds) {
    engine::DetectorSettings settings;
    settings.size = row.size;
    settings.largestBatch = row.batch;
    engine::Options options;
    options.precision = row.accuracy == support::Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
    options.tuningSeconds = tuningSeconds;
    std::vector<Stream> streams;
    for (int index = 0; index < row.batch; ++index)
        streams.emplace_back(row, index, settings);
    engine::Detector detector(row.model->freshNet(), settings, options);
    const Clock::time_point start = Clock::now();
    detector.warmUp();
    const std::chrono::duration<double> warmUp = Clock::now() - start;
    // Long enough for the first batches, which FP16 runs in FP32 too.
    millisecondsPerFrame(streams, detector, 500);

    Measurement result{{millisecondsPerFrame(streams, detector, 1000)}, detector.report()};
    result.firstForwardSeconds = warmUp.count();
    for (const Stream& stream : streams) {
        const support::Comparison check = stream.checkLast();
        result.timing.check.error = std::max(result.timing.check.error, check.error);
        result.timing.check.mismatch += check.mismatch;
    }
    return result;
}

} // namespace perf
