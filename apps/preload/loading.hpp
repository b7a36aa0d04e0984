#pragma once

#include "drop_in.hpp"

namespace preload {

// Loads the second half on first use. Null when the call is for OpenCV itself.
DropIn* dropInForCall();

// OpenCV's own definition of the function that `hook` hides.
void* stockVersionOf(void* hook);

} // namespace preload
