#pragma once

#include "recurrence.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

// `output` is [time][sample][direction][unit].
Job recurrence(CellKind cell, const Shape& output, const std::function<void(Recurrence&)>& change = {});
// An LSTM that also gives its cell states.
Job withCells(Job job);

Defines resident(int split, int keptRows);

} // namespace cv::ocl4dnn_ext::test
