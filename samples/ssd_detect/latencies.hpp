#pragma once

#include <cstdint>
#include <map>

namespace ssd_detect {

//! Percentiles to within half a percent, in memory that does not grow with the length of a run.
class Latencies {
public:
    void add(double milliseconds);
    int64_t count() const { return count_; }
    //! The least latency that `percent` of the frames did not exceed; zero with no frames.
    double percentile(int percent) const;

private:
    std::map<long, int64_t> buckets_;
    int64_t count_ = 0;
};

} // namespace ssd_detect
