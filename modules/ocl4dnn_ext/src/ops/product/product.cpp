#include "product.hpp"

#include <algorithm>
#include <limits>

namespace cv::ocl4dnn_ext {
namespace {

// Keeps each task's weights and biases aligned for the widest vector.
constexpr int wordAlignment = 16;

int biasWords(const Convolution& convolution) {
    return roundUp(convolution.columns(), wordAlignment);
}

void packPanels(const Product& product, const Tiling& tiling, float* destination) {
    const std::vector<float>& weights = product.convolution.weights.values();
    const int stepChannels = tiling.channelsPerStep(product);
    for (int group = 0; group < product.groups; ++group)
        for (int firstColumn = 0; firstColumn < product.columns; firstColumn += tiling.columns)
            for (int firstChannel = 0; firstChannel < product.channels; firstChannel += stepChannels)
                for (int tap = 0; tap < product.taps; ++tap)
                    for (int channel = firstChannel; channel < firstChannel + stepChannels; ++channel)
                        for (int column = firstColumn; column < firstColumn + tiling.columns; ++column)
                            *destination++ = product.weight(weights, group, column, channel, tap);
}

void appendBiases(const Convolution& convolution, std::vector<float>& values) {
    for (const std::vector<float>* part : {&convolution.bias, &convolution.negativeSlopes}) {
        const size_t end = values.size() + biasWords(convolution);
        values.insert(values.end(), part->begin(), part->end());
        values.resize(end);
    }
}

Problem problemOf(const Task& task, const Tiling& tiling, int biasOffset) {
    const Product product(task);
    Problem problem{};
    problem.window = windowLayoutOf(product.convolution.window, product.input, task.outputs[0].shape);
    if (const Convolution* fusedDepthwise = product.convolution.fusedDepthwise.get()) {
        problem.window = windowLayoutOf(fusedDepthwise->window, product.input, task.outputs[0].shape);
        problem.window.taps = divisorOf(1);
        problem.filterActivation = argumentsOf(fusedDepthwise->activation);
    }
    problem.epilogue = epilogueOf(task, biasOffset);
    problem.rows = product.rows;
    problem.channels = product.channels;
    problem.columns = product.columns;
    problem.steps = product.stepsOf(tiling.channelsPerStep(product));
    problem.columnTiles = divisorOf(divideRoundingUp(product.columns, tiling.columns));
    problem.groups = divisorOf(product.groups);
    return problem;
}

// Fills in each problem's weightOffset.
DeviceData packedWeights(const Job& job, const Packing& packing, std::vector<Problem>& problems) {
    std::string key = packing.name + " after " + std::to_string(packing.leadingZeros);
    size_t words = roundUp<size_t>(packing.leadingZeros, wordAlignment);
    std::vector<size_t> starts;
    for (size_t index = 0; index < job.tasks.size(); ++index) {
        const Product product(job.tasks[index]);
        key +=
            " " + product.convolution.weights.digest() + " " + toText({product.groups, product.columns, product.taps});
        starts.push_back(words);
        problems[index].weightOffset = static_cast<int>(words);
        problems[index].epilogue.scale = packing.scale ? 1 / packing.scale(product) : 1;
        words += roundUp<size_t>(packing.words(product), wordAlignment);
    }
    return {key, 4 * words, [tasks = job.tasks, pack = packing.pack, starts, words] {
                Bytes bytes(4 * words);
                for (size_t index = 0; index < tasks.size(); ++index)
                    pack(Product(tasks[index]), &bytes[4 * starts[index]]);
                return bytes;
            }};
}

} // namespace

Product::Product(const Task& task)
    : convolution(*task.as<Convolution>()), input(task.inputs[0]), rows(elementCount(task.outputs[0].shape, 0, 3)),
      groups(convolution.groups), channels(input.shape[3] / groups), columns(convolution.columns() / groups),
      taps(convolution.window.taps()) {}

std::int64_t Tiling::workGroupsFor(const Product& product) const {
    const std::int64_t tiles = std::int64_t{divideRoundingUp(product.rows, rows)} * product.groups *
                               divideRoundingUp(product.columns, columns);
    return divideRoundingUp<std::int64_t>(tiles, tilesPerGroup);
}

Packing panelPacking(const Tiling& tiling) {
    Packing packing{"panels " + toText({tiling.stepChannels, tiling.columns})};
    packing.words = [tiling](const Product& product) {
        return static_cast<size_t>(product.groups) * roundUp(product.columns, tiling.columns) * product.taps *
               roundUp(product.channels, tiling.channelsPerStep(product));
    };
    packing.pack = [tiling](const Product& product, unsigned char* destination) {
        packPanels(product, tiling, reinterpret_cast<float*>(destination));
    };
    return packing;
}

Recipe convolutionRecipe(const Job& job, ProgramSource program, const Tiling& tiling, const Packing& packing) {
    std::vector<Problem> problems;
    ProblemStarts starts{};
    std::fill_n(starts.firstWorkGroups, MOST_PROBLEMS, std::numeric_limits<int>::max());
    std::int64_t workGroups = 0;
    int biasOffset = 0;
    for (const Task& task : job.tasks) {
        starts.firstWorkGroups[problems.size()] = static_cast<int>(workGroups);
        problems.push_back(problemOf(task, tiling, biasOffset));
        problems.back().firstWorkGroup = static_cast<int>(workGroups);
        workGroups += tiling.workGroupsFor(Product(task));
        biasOffset += 2 * biasWords(*task.as<Convolution>());
    }

    const bool isBatched = problems.size() > 1;
    program.defines.add(epilogueDefines(job, program.defines["VECTOR"]));
    program.defines.add({{"INPUT_HALF", job.task().inputs[0].isHalf},
                         {"BATCHED", isBatched},
                         {"FUSED_DEPTHWISE", fusedDepthwiseTaps(job) > 0}});
    DeviceData weights = packedWeights(job, packing, problems);
    for (Problem& problem : problems)
        for (int* offset : {&problem.epilogue.biasOffset, &problem.epilogue.slopeOffset})
            *offset += static_cast<int>(weights.bytes / sizeof(float));
    weights = joined(weights, biasesOf(job));
    if (const Convolution* fusedDepthwise = job.as<Convolution>()->fusedDepthwise.get()) {
        program.defines.add({{"FIXED_HEIGHT", fusedDepthwise->window.y.size},
                             {"FIXED_WIDTH", fusedDepthwise->window.x.size},
                             {"FILTER_CLAMPS", fusedDepthwise->activation.clamps()}});
        problems[0].filterOffset = static_cast<int>(weights.bytes / sizeof(float));
        weights = joined(weights, filterOf(*fusedDepthwise));
    }
    std::vector<Argument> arguments{Arena(), Arena(), std::move(weights)};
    if (isBatched)
        arguments.insert(arguments.end(), {tableOf(bytesOf(problems.data(), problems.size())), byValue(starts)});
    else
        arguments.emplace_back(byValue(problems[0]));
    return {{{std::move(program), workGroups, std::move(arguments)}}};
}

Workload workloadOf(const Job& job, const Tiling& tiling, int depthSplit) {
    Workload workload;
    workload.workGroups = 0;
    for (const Task& task : job.tasks) {
        const Product product(task);
        const auto workGroups = static_cast<double>(tiling.workGroupsFor(product));
        const double turns = divideRoundingUp(product.stepsOf(tiling.channelsPerStep(product)), depthSplit);
        workload.workGroups += workGroups;
        workload.meanTurns += workGroups * turns;
        workload.mostTurns = std::max(workload.mostTurns, turns);
    }
    workload.meanTurns /= workload.workGroups;
    return workload;
}

bool isPlainConvolution(const Job& job) {
    return job.as<Convolution>() && fusedDepthwiseTaps(job) == 0;
}

int fusedDepthwiseTaps(const Job& job) {
    const Convolution* fusedDepthwise = job.as<Convolution>()->fusedDepthwise.get();
    return fusedDepthwise ? fusedDepthwise->window.taps() : 0;
}

bool readsVectors(const Job& job, int width) {
    return std::all_of(job.tasks.begin(), job.tasks.end(), [width](const Task& task) {
        return task.inputs[0].holdsVectors(width) && Product(task).channels % width == 0;
    });
}

bool writesVectors(const Job& job, int width) {
    return std::all_of(job.tasks.begin(), job.tasks.end(), [width](const Task& task) {
        return task.outputs[0].holdsVectors(width) && task.outputs.back().holdsVectors(width) &&
               (task.inputs.size() == 1 || task.inputs[1].holdsVectors(width));
    });
}

// Intel's compiler will not unroll a long epilogue, and the loop that remains indexes a copy of the sums.
int epilogueRegisters(const Job& job, int sums) {
    constexpr int mostIndexedInPlace = 16;
    const bool isLong = job.as<Convolution>()->activation.kind != RECTIFIER || !writesVectors(job, 4);
    return isLong && sums > mostIndexedInPlace ? sums : 0;
}

Defines epilogueDefines(const Job& job, int vector) {
    const Task& task = job.task();
    const Convolution& convolution = *task.as<Convolution>();
    const auto inAnyTask = [&](auto holds) { return std::any_of(job.tasks.begin(), job.tasks.end(), holds); };
    return {{"ACTIVATION", convolution.activation.kind},
            {"CLAMPS", inAnyTask([](const Task& each) { return each.as<Convolution>()->activation.clamps(); })},
            {"TWO_OUTPUTS", inAnyTask([](const Task& each) { return each.outputs.size() > 1; })},
            {"SLOPES", !convolution.negativeSlopes.empty()},
            {"RESIDUAL", static_cast<int>(convolution.residual)},
            {"OUTPUT_HALF", task.outputs[0].isHalf},
            {"SECOND_HALF", task.outputs.back().isHalf},
            {"RESIDUAL_HALF", task.inputs.size() > 1 && task.inputs[1].isHalf},
            {"WHOLE_VECTORS", writesVectors(job, vector) && Product(task).columns % vector == 0}};
}

DeviceData biasesOf(const Job& job) {
    std::vector<float> values;
    for (const Task& task : job.tasks)
        appendBiases(*task.as<Convolution>(), values);
    return dataOf(Weights(std::move(values)));
}

DeviceData filterOf(const Convolution& depthwise) {
    const std::vector<float>& weights = depthwise.weights.values();
    const size_t channels = depthwise.columns();
    const size_t taps = depthwise.window.taps();
    std::vector<float> values(weights.size());
    for (size_t index = 0; index < values.size(); ++index)
        values[index] = weights[index % channels * taps + index / channels];
    appendBiases(depthwise, values);
    return dataOf(Weights(std::move(values)));
}

Epilogue epilogueOf(const Task& task, int biasOffset) {
    const Convolution& convolution = *task.as<Convolution>();
    Epilogue epilogue{};
    epilogue.first = pixelLayoutOf(task.outputs[0]);
    epilogue.second = pixelLayoutOf(task.outputs.back());
    epilogue.residual = pixelLayoutOf(task.inputs.back());
    epilogue.firstColumns = task.outputs[0].shape[3];
    epilogue.biasOffset = biasOffset;
    epilogue.slopeOffset = biasOffset + biasWords(convolution);
    epilogue.scale = 1;
    epilogue.activation = argumentsOf(convolution.activation);
    return epilogue;
}

} // namespace cv::ocl4dnn_ext
