#pragma once

#include "perf/recurrent_rows.hpp"
#include "perf/rows.hpp"

#include "compiler/placement.hpp"

namespace perf {

//! A row's jobs, before any kernel is chosen.
cv::ocl4dnn_ext::Schedule scheduleOf(const Row& row);
cv::ocl4dnn_ext::Schedule scheduleOf(const RecurrentRow& row, support::Accuracy accuracy);

} // namespace perf
