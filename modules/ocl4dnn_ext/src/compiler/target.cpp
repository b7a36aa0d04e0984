#include "target.hpp"

#include "common/digest.hpp"
#include "common/error.hpp"
#include "device/abilities.hpp"
#include "device/calibration.hpp"
#include "measured_rates.hpp"
#include "memory_plan.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// A verdict on what the driver compiled says nothing of a bundle's binary, nor the reverse.
DeviceIdentity identityInVerdicts(DeviceIdentity identity, const Bundle* bundle) {
    if (bundle)
        identity.driver += " with bundle " + bundle->digest;
    return identity;
}

DeviceTraits abilitiesOf(Device& device, const ProgramCache& programs, const Bundle* bundle) {
    if (!bundle)
        return probeAbilities(device, programs);
    DeviceTraits traits = device.reportedTraits();
    traits.subgroups = bundle->subgroups;
    traits.hasMatrixUnits = bundle->hasMatrixUnits;
    traits.hasWarpgroups = traits.hasMatrixUnits && traits.matrixInstruction.runsInWarpgroups;
    traits.localBytes = bundle->localBytes;
    return traits;
}

} // namespace

Target::Target(Device& chosen, const FamilyTable& table, const std::filesystem::path& cacheFolder, bool usesSubgroups,
               std::shared_ptr<const Bundle> prebuilt, const std::vector<EmbeddedFile>& shippedTuning)
    : device(chosen), families(table), programs(cacheFolder, chosen.identity()),
      configurations(cacheFolder, identityInVerdicts(chosen.identity(), prebuilt.get()), shippedTuning),
      traits(usesSubgroups ? abilitiesOf(chosen, programs, prebuilt.get()) : chosen.reportedTraits()),
      isPortable(!usesSubgroups), bundle(std::move(prebuilt)) {
    // Another driver's binaries may not load, so they are tried only where there is no other way.
    if (bundle && (bundle->driver == device.identity().driver || !device.hasCompiler()))
        programs.useBundle(bundle);
}

void Target::calibrate(const std::filesystem::path& cacheFolder) {
    // A CPU's kernels are ranked by their instructions, a profile has its tables, and a bundle must compile nothing.
    if (traits.isCpu || !device.identity().profile.empty() || device.identity().isAbsent() || bundle ||
        !device.hasCompiler() || configurations.hasShippedTuning())
        return;
    try {
        traits = withRates(traits, measuredRates(device, programs, traits, cacheFolder));
    } catch (const DeviceError& error) {
        logWarningOnce("cannot measure " + device.identity().name +
                       ", so its kernels are chosen by what is usual for its kind: " + error.what());
    }
}

size_t Target::arenaLimit() const {
    return std::min(traits.largestAllocation, largestArenaBytes);
}

std::vector<KernelArgument> Target::argumentsOf(const Launch& launch) {
    std::vector<KernelArgument> arguments;
    for (const Argument& argument : launch.arguments) {
        if (const auto* data = std::get_if<DeviceData>(&argument))
            arguments.emplace_back(device.share(data->key, data->contents));
        else if (const auto* bytes = std::get_if<Bytes>(&argument))
            arguments.emplace_back(*bytes);
        else
            arguments.emplace_back(Arena());
    }
    return arguments;
}

std::vector<Kernel> Target::bind(const Recipe& recipe, const Buffer& arena) {
    std::vector<Kernel> kernels;
    for (const Launch& launch : recipe.launches) {
        kernels.push_back(device.makeKernel(launch.program, programs, launch.workGroups, argumentsOf(launch)));
        kernels.back().repeats = launch.repeats;
        kernels.back().parts = launch.parts;
        setArena(kernels.back(), arena);
    }
    return kernels;
}

std::vector<Buffer> Target::dataOf(const Recipe& recipe) {
    std::vector<Buffer> buffers;
    for (const DeviceData* data : recipe.data())
        buffers.push_back(device.share(data->key, data->contents));
    return buffers;
}

void requireIndexable(size_t arenaBytes) {
    if (arenaBytes > largestArenaBytes)
        throw DeviceError("its tensors would pass the 4 GiB that a kernel can index", true);
}

std::string programsOf(const Recipe& recipe) {
    std::string keys;
    for (const Launch& launch : recipe.launches)
        keys += launch.program.key();
    return "programs " + digestOf(keys);
}

} // namespace cv::ocl4dnn_ext
