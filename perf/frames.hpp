// Times the frame API on 640x480 frames, and checks the last result of each stream.
#pragma once

#include "perf/measure.hpp"

namespace perf {

//! One stream gives the median time of detect(). Several give the time for each frame, over all of them.
Measurement measureFrames(const Row& row, double tuningSeconds);

} // namespace perf
