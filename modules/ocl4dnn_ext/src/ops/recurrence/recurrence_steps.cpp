// A launch for each step. Its product is a 1x1 convolution with a row for each sample and a group for each direction,
// which another family computes, with cell_step.h for its epilogue.
#include "recurrence.hpp"

namespace cv::ocl4dnn_ext {
namespace {

// So that every family can read the state in vectors.
int paddedUnitsOf(const Sequence& sequence) {
    return roundUp(sequence.units, 8);
}

int stateSizeOf(const Sequence& sequence) {
    return sequence.samples * sequence.directions * paddedUnitsOf(sequence);
}

RecurrenceArguments argumentsWithScratch(const Job& job) {
    const Sequence sequence(job);
    RecurrenceArguments arguments = recurrenceArgumentsOf(job);
    arguments.paddedUnits = divisorOf(paddedUnitsOf(sequence));
    arguments.memoryOffset = job.scratchOffset;
    arguments.stateOffset = (job.scratchOffset + stateSizeOf(sequence)) * (sequence.isHalf ? 2 : 1);
    return arguments;
}

Launch launchForUnits(std::string_view kernel, const Job& job, const DeviceTraits& traits,
                      std::vector<Argument> data = {}) {
    data.insert(data.begin(), {Arena(), Arena()});
    data.emplace_back(byValue(argumentsWithScratch(job)));
    return launchOf({kernel, cellDefines(job).add({{"GROUP_SIZE", plainGroupSize(traits)}})},
                    stateSizeOf(Sequence(job)), std::move(data));
}

Recipe recipeWithStep(Launch step, const Job& job, const DeviceTraits& traits) {
    const Sequence sequence(job);
    step.repeats = sequence.steps;
    return {{launchForUnits("recurrence_start", job, traits), std::move(step)},
            sizeof(float) * stateSizeOf(sequence) * (sequence.isHalf ? 2 : 3)};
}

Weights paddedWeightsOf(const Job& job) {
    const Sequence whole(job);
    if (paddedUnitsOf(whole) == whole.units && whole.unitColumns() == whole.recurrence.gates())
        return whole.recurrence.weights;
    const std::string name = "padded " + toText({whole.directions, whole.units}) + " ";
    return {name + whole.recurrence.weights.digest(), [job] {
                const Sequence sequence(job);
                const std::vector<float>& weights = sequence.recurrence.weights.values();
                const int rows = paddedUnitsOf(sequence);
                std::vector<float> padded;
                for (int direction = 0; direction < sequence.directions; ++direction)
                    for (int column = 0; column < rows * sequence.unitColumns(); ++column)
                        for (int row = 0; row < rows; ++row)
                            padded.push_back(sequence.weight(weights, direction, column, row));
                return padded;
            }};
}

// The gates' constants travel as its biases.
Job productOf(const Job& job) {
    const Sequence sequence(job);
    const int channels = sequence.directions * paddedUnitsOf(sequence);
    Convolution product{{}, sequence.directions, paddedWeightsOf(job), sequence.constantQuads(paddedUnitsOf(sequence))};
    product.bias.resize(static_cast<size_t>(channels) * sequence.unitColumns());
    Operand state = denseOperand({1, 1, sequence.samples, channels}, 0, sequence.isHalf);
    state.offset = argumentsWithScratch(job).stateOffset;
    const Operand sums = denseOperand({1, 1, sequence.samples, product.columns()}, 0);
    return {{{std::move(product), {state}, {sums}}}};
}

std::vector<Proposal> propose(const Family& products, const Job& job, const DeviceTraits& traits) {
    if (!job.as<Recurrence>())
        return {};
    // No step is quicker than the host can queue it.
    constexpr double queueingMicroseconds = 5;
    std::vector<Proposal> proposals = products.propose(productOf(job), traits);
    for (Proposal& proposal : proposals)
        proposal.microseconds = (Sequence(job).steps + 1) * std::hypot(proposal.microseconds, queueingMicroseconds);
    return proposals;
}

Recipe recipe(const Family& products, const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    Launch step = products.recipe(productOf(job), tunables, traits).launches.front();
    step.program.defines.add(cellDefines(job)).add({{"RECURRENT", 1}});
    // With that define, a Problem ends in the recurrence's arguments.
    const Bytes arguments = byValue(argumentsWithScratch(job));
    auto& problem = std::get<Bytes>(step.arguments.back());
    problem.insert(problem.end(), arguments.begin(), arguments.end());
    return recipeWithStep(std::move(step), job, traits);
}

std::vector<Proposal> proposeReference(const Job& job, const DeviceTraits& /*traits*/) {
    if (!job.as<Recurrence>())
        return {};
    return {{{}, lastResort}};
}

Recipe referenceRecipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Sequence sequence(job);
    const std::vector<Argument> data{dataOf(sequence.recurrence.weights),
                                     dataOf(Weights(sequence.constantQuads(sequence.units)))};
    return recipeWithStep(launchForUnits("recurrence_reference", job, traits, data), job, traits);
}

} // namespace

Family stepFamily(Family products) {
    return familyAround("steps", std::move(products), propose, recipe);
}

Family referenceRecurrenceFamily() {
    return {"steps_reference", proposeReference, referenceRecipe};
}

} // namespace cv::ocl4dnn_ext
