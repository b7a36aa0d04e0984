#include "pinned_allocator.hpp"

#include <map>
#include <mutex>

namespace cv::ocl4dnn_ext {
namespace {

using Memory = std::shared_ptr<void>;

class PinnedAllocator : public MatAllocator {
public:
    explicit PinnedAllocator(Device& device) : device_(device) {}

    UMatData* allocate(int dims, const int* sizes, int type, void* data, size_t* steps, AccessFlag access,
                       UMatUsageFlags usage) const override {
        if (data)
            return Mat::getStdAllocator()->allocate(dims, sizes, type, data, steps, access, usage);
        size_t bytes = CV_ELEM_SIZE(type);
        for (int axis = dims; axis-- > 0; bytes *= sizes[axis])
            if (steps)
                steps[axis] = bytes;
        auto memory = std::make_unique<Memory>(device_.allocatePinned(bytes));
        auto* record = new UMatData(this);
        record->data = record->origdata = static_cast<uchar*>(memory->get());
        record->size = bytes;
        record->userdata = memory.release();
        return record;
    }

    bool allocate(UMatData* record, AccessFlag /*access*/, UMatUsageFlags /*usage*/) const override {
        return record != nullptr;
    }

    void deallocate(UMatData* record) const override {
        if (record)
            delete static_cast<Memory*>(record->userdata);
        delete record;
    }

private:
    Device& device_;
};

} // namespace

MatAllocator* pinnedAllocatorFor(Device& device) {
    static std::mutex mutex;
    static auto& allocators = *new std::map<Device*, PinnedAllocator>;
    const std::lock_guard lock(mutex);
    return &allocators.try_emplace(&device, device).first->second;
}

void attachOwner(Mat& mat, std::shared_ptr<void> memory, Device& device) {
    mat.u = new UMatData(pinnedAllocatorFor(device));
    mat.u->data = mat.u->origdata = mat.data;
    mat.u->size = mat.total() * mat.elemSize();
    mat.u->userdata = new Memory(std::move(memory));
    mat.addref();
}

} // namespace cv::ocl4dnn_ext
