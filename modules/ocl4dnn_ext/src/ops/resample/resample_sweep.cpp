#include "resample.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

Job resampling(const Shape& shape, int axis) {
    Job job = jobOf(Resample{axis, {{-1, -1}, {2, 2}, {0, 1, 0.25F}, {1, 2, 0.9F}, {0, 0}}, 7}, shape);
    Shape output = shape;
    output[axis] = 5;
    job.tasks[0].outputs[0] = denseOperand(output, 0);
    return job;
}

void sweepResample(Sweep& sweep) {
    sweep.runOffered({resampling({3, 4, 5, 8}, 0), resampling({3, 4, 5, 8}, 2), resampling({3, 4, 5, 3}, 3)},
                     sweep.asGpu());
    sweep.run(
        "resample", {{"VECTOR", 4}},
        {inHalves(resampling({3, 4, 5, 8}, 1)), amidChannels(scaledAndShifted(resampling({3, 4, 5, 8}, 1)), 4, 8)});
}

} // namespace

OperationSweep resampleSweep() {
    return {{{"Resample", "EachAxis", sweepResample}}};
}

} // namespace cv::ocl4dnn_ext::test
