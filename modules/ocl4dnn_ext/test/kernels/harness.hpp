// The sweep on the present device, with each wrong trial as a test's failure.
#pragma once

#include "graph/basic_operations.hpp"
#include "ops/convolution/convolution_sweep.hpp"
#include "ops/detection_output/detection_output_sweep.hpp"
#include "ops/matrix_product/matrix_product_sweep.hpp"
#include "ops/pooling/pooling_sweep.hpp"
#include "ops/recurrence/recurrence_sweep.hpp"
#include "ops/reduce/reduce_sweep.hpp"
#include "ops/region/region_sweep.hpp"
#include "ops/registration.hpp"
#include "ops/unpool/unpool_sweep.hpp"
#include "ops/whole_sweep.hpp"
#include "tuning/test_bench.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext::test {

Sweep& testSweep();

// Short for the methods of testSweep().
Target& native();
Target& asGpu();
Target withSubgroups(const Subgroups& subgroups);
const Family& family(const std::string& name);
void sweep(const std::string& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target = asGpu());
void sweepOffered(const std::vector<Job>& jobs, Target& target, const Sweep::Filter& accepts = {});

void expectRight(const Job& job, const Configuration& configuration, Target& target, float inputScale = 1);

} // namespace cv::ocl4dnn_ext::test
