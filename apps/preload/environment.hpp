// How `ocl4dnn run` speaks to the libraries that it preloads. Not for users.
#pragma once

namespace preload {

constexpr const char* strictVariable = "OCL4DNN_RUN_STRICT";
constexpr const char* launchedProcessVariable = "OCL4DNN_RUN_PID";

} // namespace preload
