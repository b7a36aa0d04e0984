#include "kernel_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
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
        sweep.run(referenceConvolutionFamily(), {}, jobs);
}

void sweepDirect(Sweep& sweep) {
    for (const std::vector<Job>& jobs : {oddSizes(16), raggedSizes(), {heads(4)}, inHalves(oddSizes(16))})
        sweep.run(directFamily(), direct(4, 2, sweep.native()), jobs, sweep.native());
}

void sweepFirstLayers(Sweep& sweep) {
    for (Target* target : {&sweep.native(), &sweep.asGpu()})
        sweep.run(directFamily(), direct(4, 1, *target),
                  {withPlanarInput(convolution({2, 15, 9, 3}, 32, square(3, 2, 1))),
                   withPlanarInput(convolution({1, 8, 11, 3}, 16, square(3, 1, 1))),
                   withPlanarInput(convolution({2, 17, 10, 1}, 10, square(7, 2, 3)))},
                  *target);
}

void sweepTiled(Sweep& sweep) {
    for (const Defines& tunables : {tiled(64, 64, 8, 8, 8, 1), tiled(32, 32, 4, 4, 16, 4), tiled(8, 16, 1, 4, 32, 2)})
        sweep.run(tiledFamily(), tunables, oddSizes(4));
    for (const std::vector<Job>& jobs : {raggedSizes(), {heads(4)}, inHalves(oddSizes(4))})
        sweep.run(tiledFamily(), tiled(16, 32, 4, 4, 16, 2), jobs);
    sweep.run(tiledFamily(), tiled(16, 32, 4, 4, 16, 2),
              {withPlanarInput(convolution({2, 9, 9, 3}, 7, square(3, 2, 1)))});
}

void sweepMatrix(Sweep& sweep) {
    for (const Defines& tunables : {matrix(2, 1, 2, 2, 1, 3), matrix(2, 2, 1, 1, 4, 0)}) {
        sweep.run(matrixFamily(), tunables, oddSizes(4));
        sweep.run(matrixFamily(), tunables, inHalves(oddSizes(8)));
    }
    sweep.run(matrixFamily(), matrix(2, 1, 2, 1, 2, 4), {heads(4)});
}

void sweepMatrixOverTheRangeOfFloats(Sweep& sweep) {
    Job job = convolution({1, 5, 5, 256}, 32, square(3, 1, 1));
    auto& operation = std::get<Convolution>(job.tasks[0].operation);
    operation.bias.assign(operation.bias.size(), 0);
    for (const float scale : {1e-20F, 1e-6F, 1.0F, 1e6F, 1e20F})
        sweep.run(matrixFamily(), matrix(2, 1, 2, 2, 1, 3), {job}, sweep.asGpu(), scale);
}

void sweepWinograd(Sweep& sweep) {
    const std::vector<Job> jobs{convolution({1, 4, 4, 64}, 128, square(3, 1, 1)),
                                convolution({2, 9, 7, 112}, 80, square(3, 1, 1)),
                                amidChannels(convolution({1, 13, 3, 128}, 64, square(3)), 16, 32)};
    sweep.run(winogradFamily(directFamily()), direct(4, 2, sweep.native()), jobs, sweep.native());
    sweep.run(winogradFamily(tiledFamily()), tiled(32, 32, 4, 4, 16, 4), jobs);
    sweep.run(winogradFamily(matrixFamily()), matrix(2, 1, 2, 2, 1, 3), {jobs[0], inHalves(jobs[0])});
}

void sweepSeparable(Sweep& sweep) {
    const std::vector<Job> jobs{separable({1, 1, 1, 8}, square(3, 1, 1), 4),
                                separable({2, 9, 7, 72}, square(3, 2, 1), 76),
                                separable({1, 6, 11, 200}, square(3, 1, 2, 2), 12)};
    sweep.run(referenceConvolutionFamily(), {}, jobs);
    for (const std::vector<Job>& each : {jobs, inHalves(jobs)}) {
        sweep.run(tiledFamily(), tiled(16, 32, 4, 4, 16, 2), each);
        sweep.run(matrixFamily(), matrix(1, 2, 1, 1, 4, 0), each);
    }
}

void sweepEpilogues(Sweep& sweep) {
    for (const int columns : {12, 7}) {
        const Job job = convolution({2, 5, 3, 8}, columns);
        sweep.run(directFamily(), direct(1, 1, sweep.asGpu()),
                  {withSlopes(withResidual(job, Residual::BeforeActivation)),
                   inHalves(withResidual(job, Residual::AfterActivation))});
    }
    for (const ActivationKind kind : {SWISH, LOGARITHM}) {
        Job job = convolution({2, 9, 9, 8}, 12);
        std::get<Convolution>(job.tasks[0].operation).activation = {kind};
        sweep.run(directFamily(), direct(1, 1, sweep.asGpu()), {job});
    }
}

void sweepDepthwise(Sweep& sweep) {
    const auto block = [](int height, int width, int vector) {
        return Defines{{"BLOCK_HEIGHT", height}, {"BLOCK_WIDTH", width}, {"VECTOR", vector}};
    };
    const std::vector<Job> plain{depthwise({1, 1, 1, 16}, square(3, 1, 1)), depthwise({3, 7, 9, 48}, square(3, 1, 1)),
                                 amidChannels(depthwise({1, 10, 5, 16}, square(3)), 16, 16)};
    sweep.run(depthwiseFamily(), block(2, 4, sweep.native().traits.vectorWidth), plain, sweep.native());
    sweep.run(depthwiseFamily(), block(1, 2, 4), inHalves(plain));
    sweep.run(depthwiseFamily(), block(2, 2, 4), {depthwise({2, 11, 8, 12}, square(3, 2, 1))});
    sweep.run(depthwiseFamily(), block(2, 2, 1),
              {depthwise({2, 9, 12, 7}, {{5, 1, 1, 2}, {2, 2, 3, 1}}),
               withPlanarInput(depthwise({2, 9, 12, 3}, {{5, 1, 1, 2}, {2, 2, 3, 1}}))});
}

} // namespace

std::vector<SweepCase> convolutionCases() {
    return {
        {"Convolution", "Reference", sweepReference},
        {"Convolution", "Direct", sweepDirect},
        {"Convolution", "FirstLayers", sweepFirstLayers},
        {"Convolution", "Tiled", sweepTiled},
        {"Convolution", "Matrix", sweepMatrix},
        {"Convolution", "MatrixOverTheRangeOfFloats", sweepMatrixOverTheRangeOfFloats},
        {"Convolution", "Winograd", sweepWinograd},
        {"Convolution", "Separable", sweepSeparable},
        {"Convolution", "Epilogues", sweepEpilogues},
        {"Convolution", "Depthwise", sweepDepthwise},
    };
}

} // namespace cv::ocl4dnn_ext::test
