// Runs configurations on the present device and compares every output element with the reference.
#pragma once

#include "jobs.hpp"
#include "tuning/test_bench.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext::test {

// The device as it is.
Target& native();
// The same device, given a GPU's kernels. Lanes and matrix units that it lacks are emulated.
Target& asGpu();
Target withLanes(const Lanes& lanes);

void expectRight(const Job& job, const Configuration& configuration, Target& target, float inputScale = 1);

// One configuration on jobs that its family supports, whether or not it would be offered for each.
void sweep(const Family& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target = asGpu());

// Every configuration that is offered for each job and that `accepts` passes; there must be one.
void sweepOffered(const std::vector<Job>& jobs, Target& target,
                  const std::function<bool(const Configuration&)>& accepts = {});

// Names for the tunables that the tests use.
Defines tiled(int tileRows, int tileColumns, int threadRows, int threadColumns, int step, int split);
Defines matrix(int rowFragments, int columnBlocks, int rowSubgroups, int columnSubgroups, int split, int stages);
Defines direct(int rows, int vectors, const Target& target);

} // namespace cv::ocl4dnn_ext::test
