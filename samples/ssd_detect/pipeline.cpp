#include "pipeline.hpp"

#include "console.hpp"
#include "drawing.hpp"
#include "interrupt.hpp"
#include "json_lines.hpp"
#include "support/platform.hpp"

#include <algorithm>

namespace ssd_detect {

using namespace std::chrono_literals;

Pipeline::Pipeline(Settings settings)
    : settings_(std::move(settings)), sources_(openSources(settings_.sources, settings_.cameras)) {
    if (!settings_.out.empty())
        recorders_ = openRecorders(settings_.out, sources_);
}

int Pipeline::run(Detectors& detectors) {
    if (settings_.out.empty() && !settings_.json)
        chooseWindowOrJson();
    catchInterrupts();
    framesByDevice_.resize(detectors.count());
    const Clock::time_point start = Clock::now();
    Scheduler scheduler(sources_, detectors);
    // Frames that are under way when the user stops it still reach the outputs.
    for (bool goesOn = true; goesOn || !scheduler.isIdle();) {
        if (goesOn)
            scheduler.feed([this](const Source& source, size_t underWay) {
                return !windows_ || (underWay == 0 && !isOnView(source));
            });
        for (Result& result : scheduler.collect())
            deliver(detectors, result);
        goesOn = goesOn && interruptSignal() == 0 && (hasWorkLeft() || !scheduler.isIdle()) &&
                 (!windows_ || windows_->handleEvents());
    }
    const Clock::duration elapsed = Clock::now() - start;
    for (const auto& recorder : recorders_)
        recorder->close();
    printSummary(detectors, elapsed);
    return exitStatus();
}

void Pipeline::chooseWindowOrJson() {
    try {
        windows_ = openWindows();
    } catch (const std::runtime_error& error) {
        say(std::string(error.what()) + ", so printing JSON; --out draws the boxes into a file");
        settings_.json = true;
    }
}

bool Pipeline::isOnView(const Source& source) const {
    return windows_ && !windows_->readyForMore(source);
}

bool Pipeline::hasWorkLeft() const {
    return std::any_of(sources_.begin(), sources_.end(),
                       [this](const auto& source) { return !source->ended() || isOnView(*source); });
}

void Pipeline::deliver(Detectors& detectors, Result& result) {
    Frame& frame = result.frame;
    const size_t source = result.source;
    const std::vector<Detection> detections = detectors.labelled(result.found, frame.image.size());
    latencies_.add(result.milliseconds);
    ++framesByDevice_[result.device];

    const Source::Description& description = sources_[source]->description();
    if (settings_.compareCpu) {
        const support::Comparison comparison = detectors.compareWithCpu(result.device, frame.image, result.found);
        largestError_ = std::max(largestError_, comparison.error);
        if (!comparison.matches()) {
            ++mismatches_;
            say("frame " + std::to_string(frame.number) + " of " + quote(description.originOf(frame)) +
                " differs from the CPU target: " + comparison.mismatch);
        }
    }
    if (settings_.json)
        printJsonLine(frame, description, sources_.size() == 1, detections);
    if (windows_ || !recorders_.empty())
        drawDetections(frame.image, detections);
    if (!recorders_.empty())
        recorders_[source]->write(frame);
    if (windows_)
        windows_->show(*sources_[source], frame);
    if (frame.number < description.frameCount) {
        ++framesDone_;
        showProgress();
    }
}

void Pipeline::showProgress() {
    const bool jsonIsOnScreen = settings_.json && support::isTerminal(stdout);
    int64_t framesInAll = 0;
    for (const auto& source : sources_)
        framesInAll += source->description().frameCount;
    if (framesInAll < 2 || jsonIsOnScreen || Clock::now() < nextProgress_)
        return;
    sayProgress("frame " + std::to_string(framesDone_) + " of " + std::to_string(framesInAll) + " (" +
                std::to_string(100 * framesDone_ / framesInAll) + "%)");
    nextProgress_ = Clock::now() + (consoleIsTerminal() ? 200ms : 5000ms);
}

void Pipeline::printSummary(const Detectors& detectors, Clock::duration elapsed) const {
    const auto frames = static_cast<double>(latencies_.count());
    const double seconds = std::chrono::duration<double>(elapsed).count();
    for (size_t device = 0; device < detectors.count(); ++device)
        say("device: " + detectors.describe(device) +
            (detectors.count() > 1 ? "; frames: " + std::to_string(framesByDevice_[device]) : ""));
    say(cv::format("frames: %.0f in %.2f s, %.1f frames a second", frames, seconds, frames / seconds));
    if (frames > 0)
        say(cv::format("latency: p50 %.2f ms, p90 %.2f ms, p99 %.2f ms", latencies_.percentile(50),
                       latencies_.percentile(90), latencies_.percentile(99)));
    if (settings_.compareCpu)
        say(cv::format("CPU target: %.0f of %.0f frames match, largest error %.1e",
                       frames - static_cast<double>(mismatches_), frames, largestError_));
    for (const auto& source : sources_)
        if (const std::string line = source->summary(); !line.empty())
            say(line);
}

int Pipeline::exitStatus() const {
    if (mismatches_ > 0 || std::any_of(sources_.begin(), sources_.end(), [](const auto& s) { return s->failed(); }))
        return 1;
    // A signal is how a live source is meant to end, but it leaves a file half done.
    const bool isCutShort = std::any_of(sources_.begin(), sources_.end(), [](const auto& source) {
        return source->description().kind != Source::Kind::live && !source->ended();
    });
    return isCutShort && interruptSignal() != 0 ? 128 + interruptSignal() : 0;
}

} // namespace ssd_detect
