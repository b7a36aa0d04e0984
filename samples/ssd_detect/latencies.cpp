#include "latencies.hpp"

#include <algorithm>
#include <cmath>

namespace ssd_detect {
namespace {

constexpr double bucketRatio = 1.01;
constexpr double shortestMilliseconds = 1e-6;

} // namespace

void Latencies::add(double milliseconds) {
    ++buckets_[std::lround(std::log(std::max(milliseconds, shortestMilliseconds)) / std::log(bucketRatio))];
    ++count_;
}

double Latencies::percentile(int percent) const {
    int64_t seen = 0;
    for (const auto& [bucket, frames] : buckets_) {
        seen += frames;
        if (seen * 100 >= count_ * percent)
            return std::pow(bucketRatio, bucket);
    }
    return 0;
}

} // namespace ssd_detect
