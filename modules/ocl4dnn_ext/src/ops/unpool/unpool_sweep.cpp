#include "unpool_sweep.hpp"

#include "ops/window/window_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job unpooling() {
    Job job = jobOf(Unpool{square(3, 2, 1), 7}, {{2, 3, 4, 3}, {2, 3, 4, 3}}, {2, 5, 7, 3});
    job.tasks[0].inputs[1].type = ElementType::Int32;
    return job;
}

namespace {

void sweepUnpool(Sweep& sweep) {
    sweep.run("unpool", {}, {unpooling(), inHalves(unpooling())});
}

} // namespace

OperationSweep unpoolSweep() {
    return {{{"Unpool", "BothPrecisions", sweepUnpool}}};
}

} // namespace cv::ocl4dnn_ext::test
