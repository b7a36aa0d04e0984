#include "pinned_pool.hpp"

#include <numeric>

namespace cv::ocl4dnn_ext {

PinnedPool::Block PinnedPool::take(size_t bytes) {
    // One block should serve every batch size, but a few results must not pin an image's memory for good.
    constexpr size_t mostWaste = 64;
    const std::lock_guard lock(mutex_);
    auto best = blocks_.end();
    for (auto each = blocks_.begin(); each != blocks_.end(); ++each)
        if (each->bytes >= bytes && each->bytes / mostWaste <= bytes &&
            (best == blocks_.end() || each->bytes < best->bytes))
            best = each;
    // Blocks come back when sizes vary, and then some room to grow saves later allocations. The present frame
    // waits while it is pinned, so it must be little.
    constexpr size_t mostRoom = 4 << 20;
    if (best == blocks_.end())
        return {nullptr, blocks_.empty() ? bytes : bytes + std::min(bytes / 2, mostRoom)};
    Block block = std::move(*best);
    blocks_.erase(best);
    return block;
}

void PinnedPool::giveBack(Block block) {
    constexpr size_t mostBlocks = 8;
    constexpr size_t mostBytes = 256 << 20;
    const std::lock_guard lock(mutex_);
    blocks_.push_back(std::move(block));
    const auto addBytes = [](size_t total, const Block& each) { return total + each.bytes; };
    while (blocks_.size() > mostBlocks ||
           std::accumulate(blocks_.begin(), blocks_.end(), size_t{0}, addBytes) > mostBytes)
        blocks_.erase(blocks_.begin());
}

} // namespace cv::ocl4dnn_ext
