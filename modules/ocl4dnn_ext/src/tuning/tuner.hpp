// Searches each job's configurations by device time, and stores the winners as the user's tuning.
#pragma once

#include "compiler/target.hpp"

namespace cv::ocl4dnn_ext {

// Hears the share that is done and a layer of the job in hand. Returning false stops the search.
using TuningProgress = std::function<bool(double fraction, const std::string& layer)>;

// Gives the jobs that a plan would have with the tuning so far. Some of those that are tuned are each other's rivals.
using JobsInUse = std::function<std::vector<Job>()>;

// Ends when it has tried all that is promising, or soon after `seconds`. Each find is stored as it is made.
void tune(const std::vector<Job>& jobs, Target& target, double seconds, const TuningProgress& progress,
          const JobsInUse& jobsInUse);

} // namespace cv::ocl4dnn_ext
