#include "weight_pool.hpp"

#include "common/digest.hpp"
#include "device/queue.hpp"
#include "memory_plan.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

WeightPool::WeightPool(std::vector<StageBuffer> candidates) {
    constexpr size_t mostBytes = 2 << 20;
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const StageBuffer& a, const StageBuffer& b) { return a.buffer.bytes < b.buffer.bytes; });
    for (const auto& [buffer, key] : candidates)
        if (!key.empty() && bytes_ + buffer.bytes <= mostBytes && members_.emplace(key, Member{buffer, bytes_}).second)
            bytes_ += roundUp(buffer.bytes, arenaAlignment);
}

int WeightPool::offsetOf(const StageBuffer& wanted) const {
    const auto member = members_.find(wanted.key);
    return member == members_.end() ? -1 : static_cast<int>(member->second.start / sizeof(float));
}

Buffer WeightPool::upload(Device& device) const {
    if (members_.empty())
        return {};
    std::string layout;
    for (const auto& [key, member] : members_)
        layout += key + " at " + std::to_string(member.start) + "\n";
    // From the device, since the program may be changing the model's weights on its own thread.
    return device.share("pool " + digestOf(layout), [&] {
        Bytes contents(bytes_);
        Queue queue(device);
        for (const auto& [key, member] : members_)
            queue.read(member.buffer, 0, member.buffer.bytes, &contents[member.start]);
        queue.finish();
        return contents;
    });
}

} // namespace cv::ocl4dnn_ext
