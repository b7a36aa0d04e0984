#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace cv::ocl4dnn_ext {

// Keeps a few blocks of pinned memory that were given back, for the next to ask. Thread-safe.
class PinnedPool {
public:
    struct Block {
        std::shared_ptr<unsigned char> memory;
        size_t bytes = 0;
    };

    // The smallest that suits, or else one with no memory but the size to allocate.
    Block take(size_t bytes);
    void giveBack(Block block);

private:
    std::mutex mutex_;
    std::vector<Block> blocks_; // oldest first
};

} // namespace cv::ocl4dnn_ext
