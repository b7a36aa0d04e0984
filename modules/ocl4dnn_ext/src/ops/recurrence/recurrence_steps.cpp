// A launch for each step. Its product is a 1x1 convolution with a row for each sample and a group for each direction,
// which the core computes, with cell_epilogue.h for its epilogue.
#include "ops/product/product.hpp"
#include "ops/registration.hpp"
#include "sequence.hpp"

#include <cmath>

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
                    stateSizeOf(Sequence(job)), std::move(data), pathsOf(Sequence(job)));
}

Recipe recipeWithStep(Launch step, const Job& job, const DeviceTraits& traits) {
    const Sequence sequence(job);
    step.repeats = sequence.steps;
    step.readsItsNumber = true;
    return {{launchForUnits("recurrence_start", job, traits).chainable(), std::move(step)},
            sizeof(float) * stateSizeOf(sequence) * (sequence.isHalf ? 2 : 3)};
}

Weights paddedWeightsOf(const Job& job) {
    const Sequence whole(job);
    if (paddedUnitsOf(whole) == whole.units && whole.unitColumns() == whole.recurrence.gates())
        return whole.recurrence.weights;
    const size_t count =
        static_cast<size_t>(whole.directions) * whole.unitColumns() * paddedUnitsOf(whole) * paddedUnitsOf(whole);
    return whole.recurrence.weights.derived("padded " + toText({whole.directions, whole.units}), count, [job] {
        const Sequence sequence(job);
        const Floats weights = sequence.recurrence.weights.values();
        const int rows = paddedUnitsOf(sequence);
        std::vector<float> padded;
        for (int direction = 0; direction < sequence.directions; ++direction)
            for (int column = 0; column < rows * sequence.unitColumns(); ++column)
                for (int row = 0; row < rows; ++row)
                    padded.push_back(sequence.weight(weights, direction, column, row));
        return padded;
    });
}

Product productOf(const Job& job) {
    const Sequence sequence(job);
    const int channels = sequence.directions * paddedUnitsOf(sequence);
    const int columns = channels * sequence.unitColumns();
    Operand state = denseOperand({1, 1, sequence.samples, channels}, 0, job.task().inputs[0].type);
    state.offset = argumentsWithScratch(job).stateOffset;
    Product product(state, {}, sequence.directions, {denseOperand({1, 1, sequence.samples, columns}, 0)});
    product.weights = paddedWeightsOf(job);
    product.bias = sequence.constantQuads(paddedUnitsOf(sequence));
    product.bias.resize(columns);
    return product;
}

std::vector<Configuration> offer(const ProductKernel& kernel, const Job& job, const DeviceTraits& traits) {
    std::vector<Configuration> offered = kernel.offer({productOf(job)}, traits);
    for (Configuration& each : offered) {
        // Short steps become a chain's stages. Otherwise none is quicker than the host can queue it.
        const bool isChained =
            traits.fence != DeviceFence::None && !traits.isCpu && each.microseconds < traits.launchInterval;
        const double stage = each.microseconds + stageSurcharge(traits);
        each.microseconds =
            (Sequence(job).steps + 1) * (isChained ? stage : std::hypot(each.microseconds, traits.launchInterval));
    }
    return offered;
}

bool hasUnitsInVectors(const Job& job, int vector) {
    const Sequence sequence(job);
    return sequence.recurrence.cell == PLAIN_CELL && job.task().outputs.size() == 1 &&
           job.task().outputs[0].holdsVectors(vector) && job.task().inputs[0].offset % vector == 0;
}

Recipe recipe(const ProductKernel& kernel, const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    Launch step = kernel.launch({productOf(job)}, tunables, traits);
    step.program.prelude = "cell_epilogue.h";
    Defines& defines = step.program.defines;
    defines.add(cellDefines(job))
        .add({{"OWN_EPILOGUE", 1}, {"UNITS_IN_VECTORS", hasUnitsInVectors(job, defines["VECTOR"])}});
    // With that define, a Problem ends in the recurrence's arguments.
    const Bytes arguments = byValue(argumentsWithScratch(job));
    auto& problem = std::get<Bytes>(step.arguments.back());
    problem.insert(problem.end(), arguments.begin(), arguments.end());
    return recipeWithStep(std::move(step), job, traits);
}

std::vector<Configuration> offerReference(const Job& /*job*/, const DeviceTraits& /*traits*/) {
    return {{{}, lastResort}};
}

Recipe referenceRecipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Sequence sequence(job);
    const std::vector<Argument> data{dataOf(sequence.recurrence.weights),
                                     dataOf(Weights(sequence.constantQuads(sequence.units)))};
    return recipeWithStep(launchForUnits("recurrence_reference", job, traits, data), job, traits);
}

} // namespace

Registration recurrenceRegistration() {
    Registration registration{&Recurrence::definition(), {residentFamily()}};
    for (const auto kernel : {matrixKernel, warpgroupKernel, tiledKernel, directKernel, innerProductKernel})
        registration.families.push_back(familyAround("steps_", kernel(), offer, recipe));
    registration.families.push_back({"steps_reference", offerReference, referenceRecipe});
    return registration;
}

} // namespace cv::ocl4dnn_ext
