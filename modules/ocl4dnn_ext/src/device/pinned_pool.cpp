#include "pinned_pool.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

PinnedPool::Block PinnedPool::take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto fitting =
        std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& each) { return each.bytes >= bytes; });
    // Blocks come back when sizes vary, and then some room to grow saves later allocations.
    if (fitting == blocks_.end())
        return {nullptr, blocks_.empty() ? bytes : bytes + bytes / 2};
    Block block = std::move(*fitting);
    blocks_.erase(fitting);
    return block;
}

void PinnedPool::giveBack(Block block) {
    // OpenCV frees a blob only after it has allocated the next, so an input and an output take two each.
    constexpr size_t mostBlocks = 4;
    constexpr size_t largestBytes = 256 << 20;
    if (block.bytes > largestBytes)
        return;
    const std::lock_guard lock(mutex_);
    const auto larger =
        std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& each) { return each.bytes > block.bytes; });
    blocks_.insert(larger, std::move(block));
    if (blocks_.size() > mostBlocks)
        blocks_.erase(blocks_.begin());
}

} // namespace cv::ocl4dnn_ext
