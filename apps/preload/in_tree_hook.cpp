#include "in_tree_hook.hpp"

#include "common/switches.hpp"

#include <opencv2/core/utils/logger.hpp>

#ifdef OCL4DNN_MODULE_FILE
#include <dlfcn.h>
#endif

namespace preload {
namespace {

#ifdef OCL4DNN_MODULE_FILE
// The module links dnn, so dnn cannot link the module. It lies in the same folder.
DropIn* load() {
    static const char anchor = 0;
    Dl_info dnn{};
    const std::string path = dladdr(&anchor, &dnn) != 0 ? dnn.dli_fname : "";
    void* module = dlopen((path.substr(0, path.rfind('/') + 1) + OCL4DNN_MODULE_FILE).c_str(), RTLD_NOW);
    if (void* entry = module ? dlsym(module, "ocl4dnnDropIn") : nullptr)
        return reinterpret_cast<DropIn* (*)()>(entry)();
    const char* cause = dlerror();
    CV_LOG_WARNING(nullptr, "ocl4dnn_ext cannot be loaded, so the OpenCL targets are OpenCV's own: " << cause);
    return nullptr;
}
#else
DropIn* load() {
    return ocl4dnnDropIn();
}
#endif

} // namespace

DropIn* dropInForDnn() {
    if (cv::ocl4dnn_ext::isSwitchedOff("OPENCV_OCL4DNN_TAKE_OVER"))
        return nullptr;
    static DropIn* const dropIn = load();
    return dropIn && dropIn->wantsCall() ? dropIn : nullptr;
}

} // namespace preload
