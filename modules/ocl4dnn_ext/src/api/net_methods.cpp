// Three of Net's methods, which the dynamic linker prefers to OpenCV's if a program links this library first. They try
// a shortcut for an accelerated Net, and pass every other call on. Only the shared library has them, on Linux.
#include "common/error.hpp"

#include <opencv2/ocl4dnn_ext/private.hpp>

#include <dlfcn.h>

#include <cstring>

namespace cv::dnn {
namespace {

// In the Itanium C++ ABI, a pointer to a method that is not virtual starts with its function's address.
template <typename Method>
Dl_info describe(Method method) {
    void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), &method, sizeof address);
    Dl_info symbol{};
    dladdr(address, &symbol);
    return symbol;
}

template <typename... Arguments>
auto stockVersionOf(void (Net::*own)(Arguments...)) {
    void* library = dlopen(describe(&Net::empty).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void* stock = library ? dlsym(library, describe(own).dli_sname) : nullptr;
    if (!stock)
        ocl4dnn_ext::fail("cannot find OpenCV's own " + std::string(describe(own).dli_sname));
    return reinterpret_cast<void (*)(Net*, Arguments...)>(stock);
}

} // namespace

void Net::setInput(InputArray blob, const String& name, double scalefactor, const Scalar& mean) {
    static const auto stock = stockVersionOf(&Net::setInput);
    if (!ocl4dnn_ext::detail::trySetInput(*this, blob, name, scalefactor, mean))
        stock(this, blob, name, scalefactor, mean);
}

void Net::forward(OutputArrayOfArrays outputBlobs, const String& outputName) {
    using Method = void (Net::*)(OutputArrayOfArrays, const String&);
    static const auto stock = stockVersionOf(static_cast<Method>(&Net::forward));
    if (!ocl4dnn_ext::detail::tryForward(*this, outputBlobs, outputName))
        stock(this, outputBlobs, outputName);
}

void Net::forward(OutputArrayOfArrays outputBlobs, const std::vector<String>& outBlobNames) {
    using Method = void (Net::*)(OutputArrayOfArrays, const std::vector<String>&);
    static const auto stock = stockVersionOf(static_cast<Method>(&Net::forward));
    if (!ocl4dnn_ext::detail::tryForward(*this, outputBlobs, outBlobNames))
        stock(this, outputBlobs, outBlobNames);
}

} // namespace cv::dnn
