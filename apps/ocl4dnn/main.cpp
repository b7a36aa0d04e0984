// A program that links the OpenCL loader cannot start without it, let alone name the remedy. So on Linux this one links
// nothing, and loads the tool as a module.
#include "command_line.hpp"

#ifdef OCL4DNN_TOOL_MODULE

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

int main(int argc, char** argv) {
    if (void* module = dlopen(OCL4DNN_TOOL_MODULE, RTLD_NOW | RTLD_GLOBAL))
        if (void* entry = dlsym(module, "ocl4dnnMain"))
            return reinterpret_cast<decltype(&ocl4dnnMain)>(entry)(argc, argv);
    const char* error = dlerror();
    if (std::strstr(error, "libOpenCL"))
        std::fprintf(stderr,
                     "ocl4dnn: the OpenCL loader is missing or broken (%s); install it (Debian: ocl-icd-libopencl1)\n",
                     error);
    else
        std::fprintf(stderr, "ocl4dnn: the installation is incomplete (%s)\n", error);
    return 1;
}

#else

int main(int argc, char** argv) {
    return ocl4dnnMain(argc, argv);
}

#endif
