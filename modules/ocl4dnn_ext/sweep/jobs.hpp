// Makes jobs for the sweep and the kernel tests. Images are [batch][y][x][channel].
#pragma once

#include "graph/job.hpp"

namespace cv::ocl4dnn_ext::test {

Window square(int size, int stride = 1, int padding = 0, int dilation = 1);

// With seeded weights and a leaky ReLU, which hides no sum.
Job convolution(const Shape& input, int columns, const Window& window = {}, int groups = 1);
Job depthwise(const Shape& input, const Window& window);
// A depthwise convolution fused into a 1x1 one.
Job separable(const Shape& input, const Window& window, int columns);
Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding = false);
Job detection(int images, int priors, int classes, const std::function<void(DetectionOutput&)>& change = {});
Job product(int rows, int depth, int columns);
Job unpooling();
Job region(Region::Kind kind);
// `output` is [time][sample][direction][unit].
Job recurrence(CellKind cell, const Shape& output, const std::function<void(Recurrence&)>& change = {});
// For an operation that keeps its input's shape.
Job jobOf(Operation operation, const Shape& shape);

Job inHalves(Job job);
std::vector<Job> inHalves(std::vector<Job> jobs);
Job together(const std::vector<Job>& jobs);
Job withResidual(Job job, Residual residual);
Job withSlopes(Job job);
// The first `columns` go to one image and the rest to another.
Job withTwoOutputs(Job job, int columns);
// As part of a concatenation along the channels.
Job amidChannels(Job job, int before, int after);
Job withPlanarInput(Job job);
// An LSTM that also gives its cell states.
Job withCells(Job job);

} // namespace cv::ocl4dnn_ext::test
