// Times the frame API on 640x480 frames, and checks each result that it counts.
#pragma once

#include "perf/measure.hpp"

namespace perf {

//! One stream gives the median time of detect(). Several give the time for each frame, over all of them.
Measurement measureFrames(const Row& row);

} // namespace perf
