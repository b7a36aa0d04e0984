// Runs one job's configurations apart from any network, on seeded inputs, to check them and to time them.
//
//   [status word][inputs][guard, output, guard, ...][scratch, guard]
//
// All but the inputs' elements is poison beforehand, so a stray read shows in the result and a stray write in a guard.
#pragma once

#include "compiler/target.hpp"
#include "device/stopwatch.hpp"
#include "expectations.hpp"

#include <future>
#include <optional>
#include <set>

namespace cv::ocl4dnn_ext {

class TestBench {
public:
    TestBench(Job job, Target& target, const Rigour& rigour = {});
    TestBench(const TestBench&) = delete;
    TestBench& operator=(const TestBench&) = delete;

    // Fails a configuration that does not build, does not launch or is wrong. Throws if the device lacks the memory.
    Verdict check(const Configuration& configuration);

    // Then a pass says nothing of the values. Never with an ordinary reach.
    bool hasOverflowed() const;
    // The device time of the configuration that last passed.
    double microseconds() { return stopwatch_.microsecondsOf(kernels_); }
    // The same as the stages of a chain, their waits included. Nothing if that configuration cannot be chained.
    std::optional<double> microsecondsInChain();

    // Keeps that configuration's weights on the device for as long as it is held.
    const std::vector<Buffer>& data() const { return data_; }

private:
    size_t layOut();
    void seed(Rigour rigour);
    float wideScaleOf(const Task& task) const;
    std::string judge();
    std::string findFault();
    bool isPoison(size_t first, size_t end) const;

    Job job_;
    Target& target_;
    Reach reach_;
    float status_ = 0;
    size_t outputsStart_ = 0;
    size_t scratchStart_;
    HostArena host_;
    std::vector<Expectations> expectations_;
    Stopwatch stopwatch_;
    Queue& queue_ = stopwatch_.queue();
    Buffer arena_;
    bool holdsInputs_ = false;
    Recipe recipe_; // the last that was checked
    std::vector<Kernel> kernels_;
    std::vector<Buffer> data_;
    std::set<std::shared_ptr<Buffer::Handle>> earlierData_; // later configurations often pack the weights alike
    size_t earlierBytes_ = 0;
    std::shared_future<void> seeded_; // last, so that it is waited for before the rest goes
};

} // namespace cv::ocl4dnn_ext
