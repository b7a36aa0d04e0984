// Uses the engine for a long time, checks its answers, and watches its memory.
#include "perf/memory_watch.hpp"
#include "support/detection_rows.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"

#include <getopt.h>
#include <opencv2/ocl4dnn_ext.hpp>

#include <array>
#include <iostream>
#include <sstream>

namespace perf {
namespace {

namespace engine = cv::ocl4dnn_ext;
using cv::dnn::Net;
using support::Accuracy;

constexpr const char* usage = R"(usage: ocl4dnn_soak [--frames COUNT] [--nets COUNT] [--sizes COUNT] [--small]
  --frames COUNT  frames through one Net, and every eighth through a Detector too
  --nets COUNT    Nets and Detectors made, used and destroyed, some on threads of their own
  --sizes COUNT   different input sizes through one Net; at most 10000
  --small         a MobileNet-SSD of three blocks at 96x96, in place of the whole
Counts are at least 10. Every run ends with a global Net and Detector alive, so that its exit is a test too.
Exits with 1 if an answer differs from the CPU's or memory grows.
)";

struct Settings {
    int frames = 0;
    int nets = 0;
    int sizes = 0;
    bool isSmall = false;
};

constexpr int sizesPerSide = 100;

std::optional<Settings> parseArguments(int count, char** arguments) {
    const std::array<option, 5> options{{{"frames", required_argument, nullptr, 'f'},
                                         {"nets", required_argument, nullptr, 'n'},
                                         {"sizes", required_argument, nullptr, 'z'},
                                         {"small", no_argument, nullptr, 's'},
                                         {}}};
    Settings settings;
    for (int key = 0; (key = getopt_long(count, arguments, "", options.data(), nullptr)) != -1;) {
        int& number = key == 'f' ? settings.frames : key == 'n' ? settings.nets : settings.sizes;
        if (key == 's')
            settings.isSmall = true;
        else if (key == '?' || !(std::istringstream(optarg) >> number) || number < 10)
            return {};
    }
    return optind == count && settings.sizes <= sizesPerSide * sizesPerSide ? std::optional(settings) : std::nullopt;
}

void require(const std::string& fault) {
    if (!fault.empty())
        throw std::runtime_error(fault);
}

// Made before any driver loads, so destroyed after the drivers' own exit handlers have run.
struct Survivors {
    Net net;
    std::optional<engine::Detector> detector;
    cv::Mat output;
} survivors;

// An SSD with two pictures and the CPU's answers to them. The device may not fall back.
class Subject {
public:
    explicit Subject(bool isSmall)
        : builder_(isSmall ? support::smallMobileNetSsd() : support::mobileNetSsd()),
          size_(isSmall ? cv::Size(96, 96) : cv::Size(300, 300)) {
        for (const int seed : {1, 2})
            pictures_.push_back(pictureOf(size_, seed));
        require(support::countDetections(pictures_[0].reference.outputs[0].blob) > 0 ? "" : "the CPU detects nothing");
    }

    struct Picture {
        cv::Mat frame;
        cv::Mat blob;
        support::Reference reference;
    };

    Picture pictureOf(cv::Size size, int seed) const {
        cv::Mat frame(size, CV_8UC3);
        cv::RNG(seed).fill(frame, cv::RNG::UNIFORM, 0, 256);
        const engine::DetectorSettings usual;
        const cv::Mat blob = cv::dnn::blobFromImage(frame, usual.scale, size, usual.mean);
        Net cpu = builder_.build();
        cpu.setInput(blob);
        return {frame, blob, support::cpuReference(cpu, {}, builder_.detectionRules())};
    }

    const Picture& picture(int index) const { return pictures_[index % pictures_.size()]; }
    cv::Size size() const { return size_; }

    Net newNet(Accuracy accuracy = Accuracy::Fp32) const {
        Net net = builder_.build();
        engine::accelerate(net, optionsFor(accuracy));
        return net;
    }

    engine::Detector newDetector() const { return engine::Detector(builder_.build(), {size_}, optionsFor()); }

private:
    static engine::Options optionsFor(Accuracy accuracy = Accuracy::Fp32) {
        engine::Options options;
        options.strict = true;
        options.precision = accuracy == Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
        options.cacheDirectory = (support::scratchFolder() / "cache").string();
        return options;
    }

    support::NetBuilder builder_;
    cv::Size size_;
    std::vector<Picture> pictures_;
};

cv::Mat checkedFrame(Net& net, const Subject::Picture& picture, Accuracy accuracy = Accuracy::Fp32) {
    net.setInput(picture.blob);
    cv::Mat rows = net.forward();
    require(picture.reference.compare({rows}, accuracy).mismatch);
    return rows;
}

void checkDetector(engine::Detector& detector, const Subject::Picture& picture) {
    const cv::Mat rows = support::detectionRows(detector.submit(picture.frame).get(), picture.frame.size(),
                                                picture.reference.outputs[0].blob);
    require(picture.reference.compare({rows}).mismatch);
}

void soakFrames(const Subject& subject, int count) {
    Net net = subject.newNet();
    engine::Detector detector = subject.newDetector();
    detector.warmUp();
    const std::array<cv::Mat, 2> firstAnswers{checkedFrame(net, subject.picture(0)).clone(),
                                              checkedFrame(net, subject.picture(1)).clone()};
    MemoryWatch watch("Frames", count);
    for (int frame = 1; frame <= count; ++frame) {
        net.setInput(subject.picture(frame).blob);
        const cv::Mat rows = net.forward();
        const cv::Mat& first = firstAnswers[frame % 2];
        if (!std::equal(first.datastart, first.dataend, rows.data))
            require("frame " + std::to_string(frame) + " has other bits than the first of its picture");
        if (frame % 8 == 1)
            checkDetector(detector, subject.picture(frame / 8));
        if (watch.isDue(frame))
            watch.sample(frame);
    }
    require(watch.growth());
}

void soakNets(const Subject& subject, int count) {
    const auto useOne = [&](int number) {
        const Accuracy accuracy = number % 4 == 1 ? Accuracy::Fp16 : Accuracy::Fp32;
        Net net = subject.newNet(accuracy);
        checkedFrame(net, subject.picture(number / 4), accuracy);
        if (number % 8 == 2) {
            engine::Detector detector = subject.newDetector();
            checkDetector(detector, subject.picture(number / 8));
        }
    };
    for (const int number : {1, 2})
        useOne(number);
    MemoryWatch watch("Nets", count);
    for (int number = 1; number <= count; ++number) {
        std::async(number % 3 == 0 ? std::launch::async : std::launch::deferred, useOne, number).get();
        if (watch.isDue(number))
            watch.sample(number);
    }
    require(watch.growth());
}

void soakSizes(const Subject& subject, int count) {
    Net net = subject.newNet();
    const auto runAt = [&](cv::Size size) { checkedFrame(net, subject.pictureOf(size, size.area())); };
    const cv::Size smallest = subject.size() - cv::Size(sizesPerSide, sizesPerSide) / 2;
    // Pinned blocks are kept, and none will be larger than these need.
    for (int beyond = 0; beyond < 4; ++beyond)
        runAt(smallest + cv::Size(sizesPerSide + beyond, sizesPerSide));
    MemoryWatch watch("Sizes", count);
    for (int number = 1; number <= count; ++number) {
        // A step that is prime to the number of sizes visits each once, and mixes large and small from the start.
        const int place = number * 3863 % (sizesPerSide * sizesPerSide);
        runAt(smallest + cv::Size(place % sizesPerSide, place / sizesPerSide));
        if (watch.isDue(number)) {
            // A Net keeps its last 64 plans, so these make one sample comparable with the next. The second round grows
            // the arena to the largest of them, wherever in the first it was given up.
            for (int plan = 0; plan < 2 * 64; ++plan)
                runAt(smallest - cv::Size(1 + plan % 8, 1 + plan / 8 % 8));
            watch.sample(number);
        }
    }
    require(watch.growth());
}

// Nets outlive the threads that made them, and the Detector still has a frame to finish when main() returns.
void prepareExit(const Subject& subject) {
    std::async(std::launch::async, [&] {
        thread_local Net own = subject.newNet();
        checkedFrame(own, subject.picture(0));
        survivors.net = subject.newNet();
        checkedFrame(survivors.net, subject.picture(0));
    }).get();
    checkedFrame(survivors.net, subject.picture(1));
    survivors.output = survivors.net.forward("conv0/relu");
    survivors.detector = subject.newDetector();
    survivors.detector->warmUp();
    checkDetector(*survivors.detector, subject.picture(0));
    survivors.detector->submit(subject.picture(1).frame);
}

void soak(const Settings& settings) {
    const Subject subject(settings.isSmall);
    const engine::Report report = engine::report(subject.newNet());
    std::cout << "Device: " << report.device << ", driver " << report.driver << std::endl;
    if (settings.frames > 0)
        soakFrames(subject, settings.frames);
    if (settings.nets > 0)
        soakNets(subject, settings.nets);
    if (settings.sizes > 0)
        soakSizes(subject, settings.sizes);
    prepareExit(subject);
    std::cout << "\nPassed, if the exit status is 0." << std::endl;
}

} // namespace
} // namespace perf

int main(int count, char** arguments) {
    const std::optional<perf::Settings> settings = perf::parseArguments(count, arguments);
    if (!settings) {
        std::cerr << perf::usage;
        return 2;
    }
    try {
        perf::soak(*settings);
    } catch (const std::exception& error) {
        std::cerr << "FAILED: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
