#include "chain_probe.hpp"

#include "device/queue.hpp"
#include "launch.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace cv::ocl4dnn_ext {
namespace {

bool passesProbe(Target& target) {
    constexpr int turns = 64;
    constexpr int first = 64; // behind the status word
    const int groupSize = plainGroupSize(target.traits);
    const int count = 2 * target.traits.computeUnits * groupSize;
    Launch launch =
        launchOf({"probe_chain", {{"GROUP_SIZE", groupSize}}}, count / 2, {Arena(), byValue(first), byValue(count / 2)})
            .chainable();
    launch.repeats = turns;
    const ChainPlan plan = planChains({{launch, target.argumentsOf(launch)}}, target.traits);
    if (plan.chains.empty())
        return false;

    std::vector<float> values(first + count);
    const Buffer arena = target.device.allocate(values.size() * sizeof(float));
    const Buffer counters = target.device.allocate(chainCounterBytes);
    const Kernel kernel = bindChains(plan, counters, target).at(0);
    setArena(kernel, arena);
    Queue queue(target.device);
    queue.fill(arena, 0, arena.bytes, 0);
    queue.fill(counters, 0, counters.bytes, 0);
    // Twice, since each launch must leave the counters ready for the next.
    queue.launch(kernel);
    queue.launch(kernel);
    queue.read(arena, 0, arena.bytes, values.data());
    queue.finish();
    return values[0] == 0 && std::count(values.begin() + first, values.end(), 2 * turns) == count / 2;
}

} // namespace

std::vector<Kernel> bindChains(const ChainPlan& plan, const Buffer& counters, Target& target) {
    const ProgramSource program = chainProgram(plan.parts, plan.defines);
    const Buffer pool = plan.pool.upload(target.device);
    std::vector<Kernel> kernels;
    for (const Chain& chain : plan.chains) {
        const DeviceData table = tableOf(chain.table);
        kernels.push_back(
            target.device.makeKernel(program, target.programs, chain.workGroups,
                                     chain.arguments(counters, target.device.share(table.key, table.contents), pool)));
    }
    return kernels;
}

std::string faultOfChains(Target& target) {
    static auto& mutex = *new std::mutex;
    static auto& passed = *new std::set<const Device*>;
    const std::lock_guard lock(mutex);
    if (passed.count(&target.device) == 0 && !passesProbe(target))
        return "the work-groups of a trial chain did not see each other's results";
    passed.insert(&target.device);
    return "";
}

} // namespace cv::ocl4dnn_ext
