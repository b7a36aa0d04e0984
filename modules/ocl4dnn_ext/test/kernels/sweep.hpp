// The sweep on the present device, with each wrong trial as a test's failure.
#pragma once

#include "kernel_sweep.hpp"
#include "tuning/test_bench.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext::test {

Sweep& testSweep();

// Short for the methods of testSweep().
Target& native();
Target& asGpu();
Target withSubgroups(const Subgroups& subgroups);
void sweep(const Family& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target = asGpu());
void sweepOffered(const std::vector<Job>& jobs, Target& target, const Sweep::Filter& accepts = {});

void expectRight(const Job& job, const Configuration& configuration, Target& target, float inputScale = 1);

} // namespace cv::ocl4dnn_ext::test
