#include "compiler/cost_model.hpp"
#include "excitation.hpp"
#include "ops/elementwise/elements.hpp"
#include "ops/registration.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "excitation_arguments.h"

// One cache line of floats.
constexpr int widestSlice = 32;

struct Geometry {
    Geometry(const Task& task, const Defines& tunables, const DeviceTraits& traits)
        : groupSize(tunables["GROUP_SIZE"]), rows(groupSize / tunables["SLICE_VECTORS"]),
          sliceChannels(tunables["SLICE_VECTORS"] * tunables["VECTOR"]), images(task.inputs[0].shape[0]) {
        // Every work-group of the second launch adds up all of the first one's parts, so those stay few.
        constexpr int mostSqueezedParts = 128;
        squeezed = partsOf(task.inputs[0].shape, 4, mostSqueezedParts);
        excited = partsOf(task.outputs[0].shape, 2, divideRoundingUp(4 * traits.computeUnits, images));
        const int hidden = task.as<Excitation>()->hidden();
        while (passWidth < std::min(hidden, groupSize))
            passWidth *= 2;
    }

    ImageParts partsOf(const Shape& image, int fewestTurns, int mostParts) const {
        const int pixels = elementCount(image, 1, 3);
        const int slices = divideRoundingUp(image[3], sliceChannels);
        const int runPixels = std::max(fewestTurns * rows, divideRoundingUp(pixels, std::max(mostParts / slices, 1)));
        return {divisorOf(slices), divisorOf(divideRoundingUp(pixels, runPixels)), image[3], pixels, runPixels};
    }

    static int countOf(const ImageParts& parts) { return parts.slices.value * parts.runs.value; }
    std::int64_t workGroupsFor(const ImageParts& parts) const { return std::int64_t{images} * countOf(parts); }
    int turnsIn(const ImageParts& parts) const {
        return divideRoundingUp(std::min(parts.runPixels, parts.pixels), rows);
    }

    CodePaths pathsOf(const std::string& launch, const ImageParts& parts) const {
        return {{launch + " slices", parts.slices.value > 1},
                {launch + " partial slice", parts.channels % sliceChannels != 0},
                {launch + " runs", parts.runs.value > 1},
                {launch + " unrolled turns", turnsIn(parts) >= 4}};
    }

    int groupSize, rows, sliceChannels, images;
    ImageParts squeezed{}, excited{};
    int passWidth = 1;
};

double estimate(const Task& task, const Defines& tunables, const DeviceTraits& traits) {
    const Geometry geometry(task, tunables, traits);
    const double hidden = task.as<Excitation>()->hidden();
    const double sharedLoads = hidden * Geometry::countOf(geometry.squeezed) / geometry.groupSize;
    const auto launch = [&](const ImageParts& parts, double loads, const Effort& perTurn) {
        Workload workload{static_cast<double>(geometry.workGroupsFor(parts)), geometry.groupSize, 48};
        workload.once = {100 + 4 * loads, 2 + loads / 8, 4 * loads};
        workload.perTurn = perTurn;
        workload.meanTurns = workload.mostTurns = geometry.turnsIn(parts);
        return estimateMicroseconds(workload, traits);
    };
    const double weightLoads = hidden * geometry.sliceChannels / geometry.groupSize;
    const double bytes = 1.0 * task.inputs[0].elementBytes() * tunables["VECTOR"];
    return launch(geometry.squeezed, weightLoads, {10, 0.25, bytes}) +
           launch(geometry.excited, weightLoads + sharedLoads, {50, 0.5, 2 * bytes});
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Elements elements = Elements::inOrder(task);
    const int vector = task.inputs[0].holdsVectors(4) && elements.holdVectors(4) ? 4 : 1;
    std::vector<Configuration> offered{{{{"GROUP_SIZE", 1}, {"VECTOR", 1}, {"SLICE_VECTORS", 1}}, lastResort}};
    for (const int size : {128, 256}) {
        const Defines tunables{{"GROUP_SIZE", size}, {"VECTOR", vector}, {"SLICE_VECTORS", widestSlice / vector}};
        if (size <= traits.largestGroup)
            offered.push_back({tunables, estimate(task, tunables, traits)});
    }
    return offered;
}

// As [channel][column], with `rows` rows and then `tail`.
DeviceData turned(const Excitation::Layer& layer, size_t rows, const std::vector<float>& tail) {
    const Weights weights = layer.weights;
    const size_t columns = layer.bias.size();
    const size_t count = rows * columns + tail.size();
    return dataOf(
        weights.derived("turned, " + std::to_string(columns) + " wide, before " + digestOfValues(tail), count, [=] {
            const Floats from = weights.values();
            const size_t channels = from.size() / columns;
            std::vector<float> values(count);
            for (size_t index = 0; index < from.size(); ++index)
                values[index % channels * columns + index / channels] = from[index];
            std::copy(tail.begin(), tail.end(), values.begin() + static_cast<std::ptrdiff_t>(rows * columns));
            return values;
        }));
}

Launch squeezing(const Job& job, const Defines& tunables, const Geometry& geometry) {
    const Excitation& excitation = *job.as<Excitation>();
    const Operand& input = job.task().inputs[0];
    const SqueezeArguments arguments{geometry.squeezed,   input.offset,
                                     input.strides[0],    input.strides[input.shape[2] > 1 ? 2 : 1],
                                     excitation.hidden(), job.scratchOffset};
    return {{"squeeze", Defines{{"INPUT_HALF", input.isHalf()}}.add(tunables)},
            geometry.workGroupsFor(geometry.squeezed),
            {Arena(), Arena(), turned(excitation.squeezing, roundUp(excitation.channels(), widestSlice), {}),
             byValue(arguments)},
            geometry.pathsOf("squeezed", geometry.squeezed)};
}

Launch exciting(const Job& job, const Defines& tunables, const Geometry& geometry) {
    const Excitation& excitation = *job.as<Excitation>();
    const Elements elements = Elements::inOrder(job.task());
    const int parts = Geometry::countOf(geometry.squeezed);
    ExciteArguments arguments{geometry.excited, excitation.hidden(), job.scratchOffset, parts,
                              divisorOf(geometry.passWidth)};
    std::copy_n(argumentsOf(excitation.activation, {}).constants, MOST_CONSTANTS, arguments.constants);
    arguments.elements = elements.arguments(tunables["VECTOR"]);

    const ExpressionCode activation = codeOf(excitation.activation, {});
    ProgramSource program{"excite", tunables};
    program.defines.add(elements.defines(tunables["VECTOR"])).add({{"ACTIVATION_SAVES", activation.savedValues}});
    program.defines.addText("ACTIVATION", activation.text);

    std::vector<float> biases = excitation.exciting.bias;
    biases.insert(biases.end(), excitation.squeezing.bias.begin(), excitation.squeezing.bias.end());
    CodePaths paths{{"passes", excitation.hidden() > geometry.passWidth},
                    {"partial pass", excitation.hidden() % geometry.passWidth != 0},
                    {"shared sums", geometry.passWidth < geometry.groupSize},
                    {"unrolled sums", parts * geometry.passWidth >= 8 * geometry.groupSize},
                    {"unrolled gates", excitation.hidden() > 3 * geometry.rows}};
    return {std::move(program),
            geometry.workGroupsFor(geometry.excited),
            {Arena(), Arena(), turned(excitation.exciting, excitation.hidden(), biases), byValue(arguments)},
            paths.add(geometry.pathsOf("excited", geometry.excited)).add(elements.codePaths())};
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Geometry geometry(job.task(), tunables, traits);
    return {{squeezing(job, tunables, geometry).chainable(), exciting(job, tunables, geometry).chainable()},
            sizeof(float) * geometry.workGroupsFor(geometry.squeezed) * job.as<Excitation>()->hidden()};
}

} // namespace

Registration excitationRegistration() {
    return {&Excitation::definition(), {{"excitation", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
