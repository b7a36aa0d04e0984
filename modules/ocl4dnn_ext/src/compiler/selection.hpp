// Ranks a job's configurations: tuning first, and then the cost model.
#pragma once

#include "target.hpp"

#include <set>

namespace cv::ocl4dnn_ext {

// A driver that breaks this many of a family's configurations will break the other hundred too.
inline constexpr int mostFailuresInFamily = 3;

// The configurations that a job may still get, best first. The bundle, the device's memory and the self-check each
// strike some out, and the first that is left runs. If none is, the CPU does.
struct Choice {
    std::vector<Configuration> configurations;
    std::vector<std::string> fallbackReasons;
    std::vector<Buffer> data; // saves packing the checked weights again
    bool hasBarred = false;   // a kernel failed its self-check just now

    const Configuration* first() const { return configurations.empty() ? nullptr : &configurations.front(); }
    // The others keep their order.
    void putFirst(size_t place);
};

// What a network's earlier choices have paid for, at this input size or another.
struct Precedents {
    std::set<std::string> configurations; // by their text; each new one is a program to build
    std::set<std::string> packedWeights;  // by their key

    // Whether the recipe would pack weights anew, although an earlier size has been bound.
    bool lacksWeightsOf(const Recipe& recipe) const;
};

// By tuning, or else by the cost model, which favours weights that are packed already.
Choice rankConfigurations(const Job& job, const Target& target, const Precedents& precedents = {});
// Frees those that no later step could reach, since a few hundred for each job make a new input size slow.
void keepContenders(const Job& job, Choice& choice, const Target& target);
// Puts a configuration that the network already uses first, if the cost model finds it nearly as quick.
void favourKnownPrograms(const Job& job, Choice& choice, const Target& target, const Precedents& precedents);

} // namespace cv::ocl4dnn_ext
