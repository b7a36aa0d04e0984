#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cv::ocl4dnn_ext {

// 64-bit FNV-1a as 16 hexadecimal digits. Stored files depend on it, which rules out std::hash.
inline std::string digestOf(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    std::string digits(16, '0');
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, hash >>= 4)
        *digit = "0123456789abcdef"[hash & 15];
    return digits;
}

} // namespace cv::ocl4dnn_ext
