#include "frame_runner.hpp"

#include "common/error.hpp"

namespace cv::ocl4dnn_ext {

FrameRunner::FrameRunner(std::unique_ptr<Reader> model, const DetectorSettings& settings, const Options& options,
                         Device& device)
    : settings_(settings), engine_(options, device), reader_(std::move(model)) {
    reader_->limitTensors(engine_.target().arenaLimit());
    classCount_ = batchOf(1).classes;
    try {
        batchOf(settings.largestBatch);
    } catch (const Exception& error) {
        settings_.largestBatch = 1;
        fallbackReasons_.push_back("frames run one at a time, since the network cannot take a batch: " + error.err);
    }
    preprocessor_.emplace(settings, engine_.target());
    if (const std::string& reason = preprocessor_->fallbackReason(); !reason.empty()) {
        if (options.strict)
            fail("strict mode forbids this: " + reason);
        fallbackReasons_.push_back(reason);
    }
    std::for_each(fallbackReasons_.begin(), fallbackReasons_.end(), logWarningOnce);
}

const Decoding& FrameRunner::batchOf(int images) {
    if (const auto known = batches_.find(images); known != batches_.end())
        return known->second;
    return batches_[images] = decodingOf(*reader_, settings_, images);
}

std::vector<std::vector<Detection>> FrameRunner::run(const std::vector<Frame>& frames) {
    // Powers of two keep the plans few.
    int images = 1;
    while (images < static_cast<int>(frames.size()))
        images = std::min(2 * images, settings_.largestBatch);
    const Decoding& batch = batchOf(images);
    engine_.start(batch.request, {preprocessor_->feedOf(frames, images)});
    engine_.finish();

    const BoxTable& table = batch.table;
    const int rows = table.isBounded ? std::min(cvRound(*engine_.output(1)), table.rowsPerPart) : table.rowsPerPart;
    std::vector<std::vector<Detection>> detections =
        table.read(engine_.output(0).get(), rows, static_cast<int>(frames.size()));
    for (size_t image = 0; image < frames.size(); ++image)
        settle(detections[image], frames[image]);
    return detections;
}

// A network that chooses its own boxes knows nothing of the settings.
void FrameRunner::settle(std::vector<Detection>& detections, const Frame& frame) const {
    const std::vector<int>& classes = settings_.classes;
    const auto isUnwanted = [&](const Detection& each) {
        return !(each.score >= settings_.minScore) ||
               (!classes.empty() && std::find(classes.begin(), classes.end(), each.classId) == classes.end());
    };
    detections.erase(std::remove_if(detections.begin(), detections.end(), isUnwanted), detections.end());
    if (settings_.decoder == DECODER_YOLO_END_TO_END) {
        std::stable_sort(detections.begin(), detections.end(),
                         [](const Detection& a, const Detection& b) { return a.score > b.score; });
        detections.resize(std::min<size_t>(detections.size(), settings_.maxDetections));
    }
    if (settings_.decoder != DECODER_SSD && !detections.empty() && detections[0].score > 1.01F)
        logWarningOnce("the network gave a score above 1, so its outputs are not what the decoder takes them for. If "
                       "a pose or other values follow its scores, set DetectorSettings::classCount");
    for (Detection& each : detections)
        each.box = frame.boxInFrame(each.box);
}

Report FrameRunner::report() const {
    Report result = engine_.report();
    result.fallbackReasons.insert(result.fallbackReasons.end(), fallbackReasons_.begin(), fallbackReasons_.end());
    return result;
}

} // namespace cv::ocl4dnn_ext
