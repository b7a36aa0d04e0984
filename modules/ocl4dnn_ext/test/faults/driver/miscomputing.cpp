#include "interception.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace faulty_driver {
namespace {

template <typename Query, typename Handle>
bool hasBrokenName(Query query, Handle handle, cl_uint nameQuery) {
    const std::string& ending = settings().brokenKernel;
    char text[256] = {};
    if (ending.empty() || query(handle, nameQuery, sizeof text - 1, text, nullptr) != CL_SUCCESS)
        return false;
    const std::string name = text;
    return ending == "*" || name.substr(name.size() - std::min(name.size(), ending.size())) == ending;
}

std::vector<float> contentsOf(cl_command_queue queue, cl_mem buffer) {
    std::vector<float> values(objectFor(buffer)->bytes / sizeof(float));
    const auto read = REAL(clEnqueueReadBuffer);
    read(queue, buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data(), 0, nullptr, nullptr);
    return values;
}

bool haveSameBits(const void* a, const void* b) {
    return std::memcmp(a, b, sizeof(float)) == 0;
}

} // namespace

bool isBroken(cl_program program) {
    return hasBrokenName(REAL(clGetProgramInfo), unaliased(program), CL_PROGRAM_KERNEL_NAMES);
}

bool isBroken(cl_kernel kernel) {
    return hasBrokenName(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME);
}

cl_int miscompute(cl_command_queue queue, cl_kernel kernel, const std::function<cl_int()>& launch) {
    std::map<cl_mem, std::vector<float>> before;
    for (const auto& [index, buffer] : objectFor(kernel)->bufferArguments)
        before[buffer] = contentsOf(queue, buffer);
    const cl_int status = launch();
    for (const auto& [buffer, earlier] : before) {
        std::vector<float> values = contentsOf(queue, buffer);
        for (size_t index = 0; index < values.size(); ++index)
            // Integers, such as counts of boxes, read as subnormal floats. They are left, lest later kernels crash.
            if (!haveSameBits(&values[index], &earlier[index]) && std::isnormal(values[index]))
                values[index] = settings().symptom == "nan" ? NAN : values[index] * 1.01F;
        const auto write = REAL(clEnqueueWriteBuffer);
        write(queue, buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data(), 0, nullptr, nullptr);
    }
    return status;
}

} // namespace faulty_driver
