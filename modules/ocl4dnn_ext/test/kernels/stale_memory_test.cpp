// A driver may run a kernel after an earlier one has failed. The counts and indices that it reads are then whatever the
// arena held, and must not lead it outside its operands.
#include "harness.hpp"

#include "compiler/memory_plan.hpp"
#include "device/queue.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::test {
namespace {

// These catch a write just beside an operand. The largest stale words lead so far off that a CPU's process would end.
constexpr size_t guardBytes = 4096;
constexpr size_t wordBytes = 4;

struct Spread {
    Job job;
    std::vector<size_t> guards; // the first holds the status word, and the last is where the scratch starts
};

Spread spreadOut(Job job) {
    std::vector<size_t> sizes;
    job.forEachOperand([&](const Operand& operand, bool /*isOutput*/) {
        sizes.resize(std::max<size_t>(sizes.size(), operand.storage + 1));
        sizes[operand.storage] = std::max(sizes[operand.storage], operand.firstByte() + operand.spanBytes());
    });
    std::vector<size_t> guards{0};
    std::vector<size_t> starts;
    for (const size_t bytes : sizes)
        guards.push_back(starts.emplace_back(guards.back() + guardBytes) + roundUp(bytes, arenaAlignment));
    job.locate(starts);
    job.scratchOffset = static_cast<int>((guards.back() + guardBytes) / sizeof(float));
    return {std::move(job), std::move(guards)};
}

void expectGuardsStay(const Trial& trial) {
    auto [job, guards] = spreadOut(trial.job);
    const Recipe recipe = trial.configuration.recipe(job, trial.target.traits);
    guards.push_back(guards.back() + guardBytes + roundUp(recipe.scratchBytes, arenaAlignment));
    const Buffer arena = trial.target.device.allocate(guards.back() + guardBytes);
    const std::vector<Kernel> kernels = trial.target.bind(recipe, arena);
    Queue queue(trial.target.device);
    // As floats and as integers: one, large, small, negative and no number.
    for (const std::uint32_t stale : {0x3f800000U, 0x4e000000U, 0x00000100U, 0xce000000U, 0x7fffffffU}) {
        for (size_t launch = 0; launch < kernels.size(); ++launch) {
            std::vector<std::uint32_t> words(arena.bytes / wordBytes, stale);
            queue.write(arena, 0, arena.bytes, words.data());
            queue.launch(kernels[launch]);
            queue.read(arena, 0, arena.bytes, words.data());
            queue.finish();
            words[0] = stale;
            for (const size_t guard : guards) {
                const auto first = words.begin() + static_cast<std::ptrdiff_t>(guard / wordBytes);
                EXPECT_TRUE(
                    std::all_of(first, first + guardBytes / wordBytes, [&](auto word) { return word == stale; }))
                    << "launch " << launch << " of " << trial.text() << " on the word " << stale;
            }
        }
    }
}

TEST(StaleMemory, LeadsNoKernelOutsideItsOperands) {
    std::set<std::string> tried;
    Sweep firstOfEachKind(native(), [&](const Trial& trial) {
        std::string kind = trial.configuration.family->name;
        for (const Launch& launch : trial.configuration.recipe(trial.job, trial.target.traits).launches)
            kind += " " + std::string(launch.program.kernel);
        if (tried.insert(kind).second)
            expectGuardsStay(trial);
    });
    for (const SweepCase& each : sweepCases())
        each.run(firstOfEachKind);
    EXPECT_EQ(tried.count("top_k select_top rank_top"), 1U);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
