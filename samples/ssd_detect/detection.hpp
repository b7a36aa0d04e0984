#pragma once

#include <string>

namespace ssd_detect {

struct Detection {
    int classId = 0;
    std::string label;
    float score = 0;
    //! The box's edges in pixels, within the frame.
    int left = 0;
    int top = 0;
    int right = 0;
    int bottom = 0;
};

} // namespace ssd_detect
