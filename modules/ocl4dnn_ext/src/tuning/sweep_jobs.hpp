// Makes and varies the jobs of any operation, for the sweep and the kernel tests. Images are [batch][y][x][channel].
#pragma once

#include "graph/job.hpp"

namespace cv::ocl4dnn_ext::test {

std::vector<float> seeded(size_t count, float limit);

// With dense FP32 tensors.
Job jobOf(Operation operation, const std::vector<Shape>& inputs, const Shape& output);
// For an operation that keeps its input's shape.
Job jobOf(Operation operation, const Shape& shape);

// Every float becomes a half.
Job inHalves(Job job);
std::vector<Job> inHalves(std::vector<Job> jobs);
Job together(const std::vector<Job>& jobs);
// Input 0 of `next` is what the job has given so far, and the others are new side inputs.
Job followedBy(Job job, const Expression& next, const std::vector<Shape>& sides = {});
// Times one side input and plus another, both along the output's last axis.
Job scaledAndShifted(const Job& job);
// As part of a concatenation along the channels.
Job amidChannels(Job job, int before, int after);
Job withPlanarInput(Job job, size_t input = 0);

} // namespace cv::ocl4dnn_ext::test
