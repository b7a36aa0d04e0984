#pragma once

#include "common/crew.hpp"
#include "common/errands.hpp"
#include "family.hpp"
#include "store/bundle.hpp"
#include "store/configuration_cache.hpp"
#include "store/program_cache.hpp"

namespace cv::ocl4dnn_ext {

// A device as one Net uses it: with the abilities that it may draw on, and its cache folder.
struct Target {
    // An empty `cacheFolder` keeps everything in memory.
    Target(Device& chosen, const FamilyTable& table, const std::filesystem::path& cacheFolder, bool usesSubgroups,
           std::shared_ptr<const Bundle> prebuilt = nullptr,
           const std::vector<EmbeddedFile>& shippedTuning = shippedTuningFiles());

    // Puts measured rates in the place of the traits' usual ones, on a GPU for which no tuning is shipped.
    void calibrate(const std::filesystem::path& cacheFolder);

    std::vector<Configuration> configurationsFor(const Job& job) const {
        return ocl4dnn_ext::configurationsFor(job, families, traits);
    }

    // Builds the recipe's programs and uploads its data, unless that has been done. The caller keeps `arena` alive.
    std::vector<Kernel> bind(const Recipe& recipe, const Buffer& arena);
    std::vector<KernelArgument> argumentsOf(const Launch& launch);
    std::vector<Buffer> dataOf(const Recipe& recipe);

    // The largest arena that the device allows and that kernels can index.
    size_t arenaLimit() const;

    // The plain kernels have tuning of their own, since they compete only with each other.
    std::string tuningKeyOf(const Job& job) const { return describe(job) + (isPortable ? " portable" : ""); }

    Device& device;
    std::shared_ptr<Crew> crew = device.crew();
    const FamilyTable& families;
    ProgramCache programs;
    ConfigurationCache configurations;
    DeviceTraits traits;
    bool isPortable;
    std::shared_ptr<const Bundle> bundle; // may be null
    bool sparesMemory = false;            // it passes over kernels that trade scratch and weights for time
    Errands errands;                      // last, since they use the rest
};

// Throws a DeviceError for lack of memory if kernels could not index an arena of this size.
void requireIndexable(size_t arenaBytes);

// Equal for recipes that build the same programs.
std::string programsOf(const Recipe& recipe);

} // namespace cv::ocl4dnn_ext
