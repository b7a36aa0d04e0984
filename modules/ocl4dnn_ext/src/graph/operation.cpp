#include "operation.hpp"

#include "host_arena.hpp"

namespace cv::ocl4dnn_ext {

bool Definition::runOnHost(const Task& task, HostArena& arena) const {
    const ElementFunction finished = referenceWithEpilogue(task, arena);
    bool fits = true;
    for (size_t output = 0; output < task.outputs.size(); ++output) {
        const Operand& operand = task.outputs[output];
        std::int64_t index = 0;
        forEachOffset(operand, [&](int offset) {
            fits &= arena.store(operand, offset, finished(output, coordinatesOf(index++, operand.shape)));
        });
    }
    return fits;
}

bool Definition::accepts(const Operand& view, Use use) const {
    return view.isDense() || (takesEpilogue() && (use == Use::SideInput || use == Use::Output));
}

Task Definition::cropped(const Task& task, int /*images*/, int /*rows*/) const {
    return task;
}

std::optional<Task> Definition::onTwoImages(const Task& /*task*/) const {
    return std::nullopt;
}

std::optional<Task> Definition::fused(const Task& /*producer*/, const Task& /*consumer*/) const {
    return std::nullopt;
}

} // namespace cv::ocl4dnn_ext
