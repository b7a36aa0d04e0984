#include "convolution_sweep.hpp"

#include "ops/product/product.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext::test {

Job convolution(const Shape& input, int columns, const Window& window, int groups) {
    const int depth = input[3] / groups * window.taps();
    const Weights weights(seeded(static_cast<size_t>(columns) * depth, 2 / std::sqrt(static_cast<float>(depth))));
    return followedBy(
        jobOf(Convolution{window, groups, weights, seeded(columns, 0.5F)}, {input}, slidOver(input, window, columns)),
        apply(Function::LeakyRelu, {Expression(), 0.5F}));
}

Job depthwise(const Shape& input, const Window& window) {
    return convolution(input, input[3], window, input[3]);
}

Job separable(const Shape& input, const Window& window, int columns) {
    const Task first = depthwise(input, window).task();
    return {{Convolution::definition().fused(first, convolution(first.outputs[0].shape, columns).task()).value()}};
}

Job withTwoOutputs(Job job, int columns) {
    Shape first = job.task().outputs[0].shape;
    Shape second = first;
    first[3] = columns;
    second[3] -= columns;
    job.tasks[0].outputs = {denseOperand(first, 0), denseOperand(second, 2)};
    return job;
}

namespace {

// Jobs in one list share a program, since building one takes far longer than running it.

// Channels and columns are multiples of `unit`, and of little else.
std::vector<Job> oddSizes(int unit) {
    return {convolution({1, 1, 1, unit}, unit),
            convolution({1, 7, 5, 5 * unit}, 3 * unit),
            convolution({3, 9, 11, 3 * unit}, 9 * unit, square(3, 1, 1)),
            convolution({2, 13, 6, 7 * unit}, unit, square(3, 2, 1)),
            convolution({1, 12, 9, unit}, 5 * unit, square(3, 1, 4, 4)),
            convolution({1, 8, 17, 3 * unit}, 3 * unit, {{1, 2, 1, 0}, {7, 3, 1, 2}}),
            convolution({2, 5, 5, 15 * unit}, 9 * unit, square(5, 1, 0), 3),
            convolution({1, 3, 2, unit}, unit, square(2, 1, 3)),
            amidChannels(convolution({2, 6, 7, 3 * unit}, 3 * unit, square(3, 1, 1)), unit, 2 * unit)};
}

std::vector<Job> raggedSizes() {
    return {convolution({1, 7, 5, 5}, 3), convolution({2, 9, 4, 37}, 70, square(3, 2, 1)),
            convolution({1, 6, 6, 21}, 33, square(3, 1, 1), 3), amidChannels(convolution({2, 3, 3, 9}, 6), 1, 2)};
}

// As an SSD's heads.
Job heads(int unit) {
    return together({withTwoOutputs(convolution({2, 7, 7, 6 * unit}, 75, square(3, 1, 1)), 12),
                     withTwoOutputs(convolution({2, 3, 3, 2 * unit}, 50), 8),
                     withTwoOutputs(convolution({2, 1, 1, 2 * unit}, 25), 4)});
}

void sweepReference(Sweep& sweep) {
    for (const std::vector<Job>& jobs : {oddSizes(4), raggedSizes(), {heads(4)}, inHalves(raggedSizes())})
        sweep.run("reference", {}, jobs);
}

void sweepDirect(Sweep& sweep) {
    for (const std::vector<Job>& jobs : {oddSizes(16), raggedSizes(), {heads(4)}, inHalves(oddSizes(16))})
        sweep.run("direct", direct(4, 2, sweep.native()), jobs, sweep.native());
}

void sweepFirstLayers(Sweep& sweep) {
    const std::vector<Job> jobs{withPlanarInput(convolution({2, 15, 9, 3}, 32, square(3, 2, 1))),
                                withPlanarInput(convolution({1, 8, 11, 3}, 16, square(3, 1, 1))),
                                withPlanarInput(convolution({2, 17, 10, 1}, 10, square(7, 2, 3)))};
    for (Target* target : {&sweep.native(), &sweep.asGpu()})
        sweep.run("direct", direct(4, 1, *target), jobs, *target);
    sweep.run("matrix", matrix(2, 1, 1, 1, 3, 0),
              {jobs[0], jobs[1], convolution({1, 5, 4, 7}, 12, square(2, 1, 1, 2))});
}

void sweepTiled(Sweep& sweep) {
    for (const Defines& tunables : {tiled(64, 64, 8, 8, 8, 1), tiled(12, 128, 6, 4, 16, 4), tiled(8, 16, 1, 4, 32, 2)})
        sweep.run("tiled", tunables, oddSizes(4));
    for (const std::vector<Job>& jobs : {raggedSizes(), {heads(4)}, inHalves(oddSizes(4))})
        sweep.run("tiled", tiled(16, 32, 4, 4, 16, 2), jobs);
    sweep.run("tiled", tiled(16, 32, 4, 4, 16, 2),
              {withPlanarInput(convolution({2, 9, 9, 3}, 7, square(3, 2, 1))),
               convolution({1, 8, 7, 2}, 37, square(5, 1, 2)), withPlanarInput(convolution({2, 4, 5, 6}, 7))});
}

// No sum may have more steps than there are slices.
void sweepStreamed(Sweep& sweep) {
    Target plain = sweep.withSubgroups({});
    sweep.run("streamed", streamed(14, 64, 7, 8),
              {convolution({1, 1, 1, 4}, 4), convolution({2, 7, 5, 228}, 76),
               convolution({1, 6, 5, 36}, 12, square(2, 2, 1)), convolution({2, 5, 5, 60}, 36, {}, 3),
               amidChannels(convolution({2, 6, 7, 12}, 12), 4, 8)},
              plain);
    const Job fused = separable({2, 9, 7, 200}, square(3, 2, 1), 140);
    const Job twoHeads = together(
        {withTwoOutputs(convolution({2, 3, 3, 136}, 75), 12), withTwoOutputs(convolution({2, 2, 1, 48}, 25), 4)});
    sweep.run("streamed", streamed(12, 128, 12, 8), {fused, inHalves(fused), twoHeads}, plain);
}

void sweepThin(Sweep& sweep) {
    Target plain = sweep.withSubgroups({});
    std::vector<Job> jobs = oddSizes(4);
    const auto hasManyPixels = [](const Job& job) {
        return elementCount(job.task().outputs[0].shape, 0, 3) > mostThinRows;
    };
    jobs.erase(std::remove_if(jobs.begin(), jobs.end(), hasManyPixels), jobs.end());
    jobs.push_back(convolution({3, 5, 3, 132}, 44, square(3, 2, 1)));
    sweep.run("thin", thin(4, 16, 4), jobs, plain);
    sweep.run("thin", thin(2, 8, 8), {inHalves(jobs.back()), heads(4)}, plain);
}

void sweepMatrix(Sweep& sweep) {
    for (const Defines& tunables : {matrix(2, 1, 2, 2, 1, 3), matrix(2, 2, 1, 1, 4, 0)}) {
        sweep.run("matrix", tunables, oddSizes(4));
        sweep.run("matrix", tunables, inHalves(oddSizes(8)));
    }
    sweep.run("matrix", matrix(2, 1, 2, 1, 2, 4), {heads(4)});
}

void sweepWarpgroups(Sweep& sweep) {
    const std::vector<Job> jobs{convolution({1, 1, 1, 8}, 8), convolution({2, 9, 9, 72}, 76, square(3, 1, 1)),
                                convolution({1, 6, 5, 48}, 24, square(3, 2, 2, 2), 2)};
    sweep.run("warpgroup_matrix", warpgroups(64, 2, 1, 3, 3),
              inHalves(std::vector<Job>{jobs[0], convolution({2, 9, 9, 328}, 76)}));
    sweep.run("warpgroup_matrix", warpgroups(64, 2, 1, 3), inHalves(jobs));
    sweep.run("warpgroup_matrix", warpgroups(32, 1, 2, 3), jobs);
}

void sweepSharedSums(Sweep& sweep) {
    Target plain = sweep.withSubgroups({});
    const auto inShares = [](int count, const Defines& tunables) { return Defines{{"SHARES", count}}.add(tunables); };
    const Job job = convolution({2, 3, 5, 136}, 44, square(3, 1, 1));
    const Job residual = followedBy(job, Expression::input(0) + Expression::input(1), {{2, 3, 5, 44}});
    const Job twoHeads = together({withTwoOutputs(convolution({2, 3, 3, 128}, 75, square(3, 1, 1)), 12),
                                   withTwoOutputs(convolution({2, 2, 1, 48}, 25, square(3, 1, 1)), 4)});
    sweep.run("shared_tiled", inShares(5, tiled(16, 32, 4, 4, 16, 2)), {inHalves(residual), twoHeads}, plain);
    sweep.run("shared_warpgroup_matrix", inShares(16, warpgroups(32, 1, 1, 3)), {inHalves(job)});
}

void sweepMatrixOverTheRangeOfFloats(Sweep& sweep) {
    Job job = convolution({1, 5, 5, 256}, 32, square(3, 1, 1));
    auto& operation = *job.tasks[0].as<Convolution>();
    operation.bias.assign(operation.bias.size(), 0);
    for (const float scale : {1e-20F, 1e-6F, 1.0F, 1e6F, 1e20F})
        sweep.run("matrix", matrix(2, 1, 2, 2, 1, 3), {job}, sweep.asGpu(), scale);
}

void sweepWinograd(Sweep& sweep) {
    const std::vector<Job> jobs{convolution({1, 4, 4, 64}, 128, square(3, 1, 1)),
                                convolution({2, 9, 7, 112}, 80, square(3, 1, 1)),
                                amidChannels(convolution({1, 13, 3, 128}, 64, square(3)), 16, 32)};
    sweep.run("winograd_direct", direct(4, 2, sweep.native()), jobs, sweep.native());
    sweep.run("winograd_tiled", tiled(32, 32, 4, 4, 16, 4), jobs);
    sweep.run("winograd_matrix", matrix(2, 1, 2, 2, 1, 3), {jobs[0], inHalves(jobs[0])});
    sweep.run("winograd_warpgroup_matrix", warpgroups(32, 1, 1, 3), {jobs[0]});
}

void sweepSeparable(Sweep& sweep) {
    const std::vector<Job> jobs{separable({1, 1, 1, 8}, square(3, 1, 1), 4),
                                separable({2, 9, 7, 72}, square(3, 2, 1), 76),
                                separable({1, 6, 11, 200}, square(3, 1, 2, 2), 12)};
    sweep.run("reference", {}, jobs);
    for (const std::vector<Job>& each : {jobs, inHalves(jobs)}) {
        sweep.run("tiled", tiled(16, 32, 4, 4, 16, 2), each);
        sweep.run("matrix", matrix(1, 2, 1, 1, 4, 0), each);
    }
}

void sweepEpilogues(Sweep& sweep) {
    const Expression x = Expression::input(0);
    const Expression side = Expression::input(1);
    const auto run = [&](const std::vector<Job>& jobs) { sweep.run("direct", direct(1, 1, sweep.asGpu()), jobs); };
    for (const int columns : {12, 7}) {
        const Job job = convolution({2, 5, 3, 8}, columns);
        const Job residual = followedBy(job, x + side, {{2, 5, 3, columns}});
        run({followedBy(residual, apply(Function::LeakyRelu, {x, side}), {{1, 1, 1, columns}}), inHalves(residual),
             followedBy(followedBy(job, x * side, {{2, 1, 1, columns}}), x / side, {{1, 5, 3, 1}})});
    }
    for (const Expression& steep :
         {x * apply(Function::Sigmoid, {x}), apply(Function::Log, {x}), apply(Function::Floor, {x * 3.0F})})
        run({followedBy(convolution({2, 9, 9, 8}, 12), steep)});
}

Job withComputedWeights(Job job) {
    Task& task = job.tasks[0];
    Convolution& operation = *task.as<Convolution>();
    operation.weights = Weights();
    const Window& window = operation.window;
    task.inputs.push_back(denseOperand(
        {operation.columns(), window.y.size, window.x.size, task.inputs[0].shape[3] / operation.groups}, 2));
    return job;
}

void sweepComputedWeights(Sweep& sweep) {
    const Job grouped = withComputedWeights(convolution({2, 6, 5, 48}, 40, square(3, 1, 1), 2));
    const Job ragged = withPlanarInput(withComputedWeights(convolution({2, 5, 4, 5}, 7, square(2, 2, 1))), 1);
    sweep.run("reference", {}, {grouped, ragged});
    sweep.run("direct", direct(4, 2, sweep.native()), {grouped, ragged}, sweep.native());
    sweep.run("tiled", tiled(16, 32, 4, 4, 16, 2), {grouped, ragged});
    sweep.run("inner_product", {{"ROWS", 4}}, {ragged});
    sweep.run("matrix", matrix(2, 1, 1, 1, 2, 0), {grouped, inHalves(withPlanarInput(grouped, 1))});
}

// A GPU runs its own instruction in the other cases.
void sweepOtherInstructions(Sweep& sweep) {
    if (!sweep.native().traits.isCpu)
        return;
    const Job job = inHalves(convolution({2, 3, 5, 40}, 44, square(2, 1, 1)));
    for (const MatrixKind kind : {MatrixKind::Turing, MatrixKind::Rdna3, MatrixKind::Rdna4, MatrixKind::Cdna,
                                  MatrixKind::Arc, MatrixKind::Xe2}) {
        Target target = sweep.withEmulated(kind);
        sweep.run("matrix", matrix(1, 1, 2, 1, 1, 0), {job}, target);
        if (kind == MatrixKind::Rdna3)
            sweep.run("matrix", matrix(1, 2, 1, 1, 2, 0), {inHalves(withComputedWeights(job))}, target);
        if (kind == MatrixKind::Xe2)
            sweep.run("matrix", matrix(2, 1, 2, 1, 2, 3), {job}, target);
    }
}

void sweepOnSubgroups(Sweep& sweep, Target& target, bool isHalf) {
    const int width = target.traits.subgroups.width;
    const auto run = [&](const std::string& family, const Defines& tunables, const std::vector<Job>& jobs) {
        sweep.run(family, tunables, isHalf ? inHalves(jobs) : jobs, target);
    };
    run("subgroup", {{"ROWS", 4}, {"LANE_COLUMNS", 2}},
        {convolution({2, 5, 7, 37}, 70, square(3, 2, 1)), convolution({1, 3, 3, 6}, 9, {}, 3)});
    run("inner_product", {{"ROWS", 4}},
        {convolution({3, 1, 1, 203}, 13), convolution({1, 3, 3, 70}, 6, square(3, 2, 1))});
    run("depthwise", {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 1}, {"LANES", width}},
        {depthwise({2, 5, 3, 128}, square(3, 1, 1))});
    if (isHalf) {
        Target intel = target;
        intel.traits.unit.broadcastsAreFree = true;
        sweep.run("winograd_subgroup", {{"ROWS", 4}, {"LANE_COLUMNS", 1}},
                  {convolution({1, 5, 6, 64}, 128, square(3, 1, 1))}, intel);
    }
}

void sweepDepthwise(Sweep& sweep) {
    const auto block = [](int height, int width, int vector) {
        return Defines{{"BLOCK_HEIGHT", height}, {"BLOCK_WIDTH", width}, {"VECTOR", vector}};
    };
    const std::vector<Job> plain{depthwise({1, 1, 1, 16}, square(3, 1, 1)), depthwise({3, 7, 9, 48}, square(3, 1, 1)),
                                 amidChannels(depthwise({1, 10, 5, 16}, square(3)), 16, 16)};
    sweep.run("depthwise", block(2, 4, sweep.native().traits.vectorWidth), plain, sweep.native());
    sweep.run("depthwise", block(1, 2, 4), inHalves(plain));
    sweep.run("depthwise", block(2, 2, 4), {depthwise({2, 11, 8, 12}, square(3, 2, 1))});
    const Defines split = block(1, 4, 4).add({{"WINDOW_SPLIT", 8}});
    sweep.run("depthwise", split,
              {depthwise({2, 9, 11, 12}, square(7, 1, 3)),
               inHalves(depthwise({1, 13, 6, 20}, {{9, 2, 1, 4}, {3, 2, 2, 1}}))});
    sweep.run("depthwise", block(2, 2, 1),
              {depthwise({2, 9, 12, 7}, {{5, 1, 1, 2}, {2, 2, 3, 1}}),
               withPlanarInput(depthwise({2, 9, 12, 3}, {{5, 1, 1, 2}, {2, 2, 3, 1}}))});
}

} // namespace

OperationSweep convolutionSweep() {
    return {{{"Convolution", "Reference", sweepReference},
             {"Convolution", "Direct", sweepDirect},
             {"Convolution", "FirstLayers", sweepFirstLayers},
             {"Convolution", "Tiled", sweepTiled},
             {"Convolution", "Streamed", sweepStreamed},
             {"Convolution", "Thin", sweepThin},
             {"Convolution", "Matrix", sweepMatrix},
             {"Convolution", "MatrixOverTheRangeOfFloats", sweepMatrixOverTheRangeOfFloats},
             {"Convolution", "Warpgroups", sweepWarpgroups},
             {"Convolution", "SharedSums", sweepSharedSums},
             {"Convolution", "OtherInstructions", sweepOtherInstructions},
             {"Convolution", "Winograd", sweepWinograd},
             {"Convolution", "Separable", sweepSeparable},
             {"Convolution", "Epilogues", sweepEpilogues},
             {"Convolution", "ComputedWeights", sweepComputedWeights},
             {"Convolution", "Depthwise", sweepDepthwise}},
            sweepOnSubgroups};
}

} // namespace cv::ocl4dnn_ext::test
