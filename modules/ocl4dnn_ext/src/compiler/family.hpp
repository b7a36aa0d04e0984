// A kernel family says which configurations it offers for a job, and turns one of them into launches.
#pragma once

#include "device/device.hpp"
#include "graph/job.hpp"

namespace cv::ocl4dnn_ext {

// Stands for the buffer that holds every tensor.
struct Arena {};

// A read-only buffer, such as packed weights. Equal keys mean equal contents, which are only made on demand.
struct DeviceData {
    std::string key;
    size_t bytes = 0;
    std::function<Bytes()> contents;
};

using Argument = std::variant<Arena, DeviceData, Bytes>;

struct Launch {
    ProgramSource program;
    std::int64_t workGroups = 0;
    std::vector<Argument> arguments;
    int repeats = 1; // as a Kernel's
};

struct Recipe {
    std::vector<Launch> launches;
    size_t scratchBytes = 0;

    size_t dataBytes() const;
};

// Values for a family's tunables, and the cost model's estimate for them.
struct Proposal {
    Defines tunables;
    double microseconds = 0;
};

struct Family {
    std::string name;
    // Empty for a job that the family does not support.
    std::function<std::vector<Proposal>(const Job&, const DeviceTraits&)> propose;
    std::function<Recipe(const Job&, const Defines& tunables, const DeviceTraits&)> recipe;
    // Raise it when a change moves the best values of the tunables. Tuning of other versions then counts as outdated.
    int version = 1;
};

struct Configuration : Proposal {
    const Family* family = nullptr;

    // As reports show it and the cache stores it.
    std::string text() const;
    Recipe recipe(const Job& job, const DeviceTraits& traits) const { return family->recipe(job, tunables, traits); }
};

// Every configuration for a job, by ascending estimate. The simplest kernel comes last.
std::vector<Configuration> configurationsFor(const Job& job, const DeviceTraits& traits);

// A family that leaves its matrix products to another, whose tunables it shares and after which it is named.
Family familyAround(const std::string& prefix, Family products,
                    std::vector<Proposal> (*propose)(const Family&, const Job&, const DeviceTraits&),
                    Recipe (*recipe)(const Family&, const Job&, const Defines&, const DeviceTraits&));

// The estimate of a kernel that serves only when all others are barred.
inline constexpr double lastResort = 1e18;

Family referenceConvolutionFamily();
Family directFamily();
Family tiledFamily();
Family matrixFamily();
Family subgroupFamily();
// The same, but offered only where it is the quickest way to multiply matrices.
Family freeBroadcastFamily();
Family innerProductFamily();
Family winogradFamily(Family products);
Family depthwiseFamily();
Family poolingFamily();
Family elementwiseFamily();
Family resampleFamily();
Family softmaxFamily();
Family normalizeFamily();
Family detectionFamily();
Family matrixProductFamily();
Family unpoolFamily();
Family regionFamily();
Family regionSuppressionFamily();
Family residentFamily();
Family stepFamily(Family products);
Family referenceRecurrenceFamily();

} // namespace cv::ocl4dnn_ext
