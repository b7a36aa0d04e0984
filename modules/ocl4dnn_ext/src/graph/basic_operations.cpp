#include "basic_operations.hpp"

#include "common/error.hpp"
#include "host_arena.hpp"

namespace cv::ocl4dnn_ext {
namespace {

class ElementwiseDefinition final : public Definition {
    std::string describe(const Task& /*task*/) const override { return "elementwise"; }
    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, const Shape& at) { return arena.loadAt(task.inputs[0], at); };
    }
    bool takesEpilogue() const override { return true; }
    bool accepts(const Operand& /*view*/, Use /*use*/) const override { return true; }
};

class WithoutElements : public Definition {
    std::string describe(const Task& /*task*/) const override { return "host"; }
    ElementFunction reference(const Task& /*task*/, const HostArena& /*arena*/) const override {
        fail("internal error: this operation has no reference");
    }

protected:
    ~WithoutElements() = default;
};

class HostLayerDefinition final : public WithoutElements {
    bool runOnHost(const Task& task, HostArena& arena) const override {
        const auto pointersTo = [&](const std::vector<Operand>& operands) {
            std::vector<float*> pointers;
            for (const Operand& operand : operands)
                pointers.push_back(arena.floats(operand));
            return pointers;
        };
        task.as<HostLayer>()->run(pointersTo(task.inputs), pointersTo(task.outputs));
        return true;
    }
    bool needsFullPrecision() const override { return true; }
};

class Rearrangement final : public WithoutElements {
    bool accepts(const Operand& /*view*/, Use /*use*/) const override { return true; }
};

} // namespace

const Definition& Elementwise::definition() {
    static const ElementwiseDefinition definition;
    return definition;
}

const Definition& HostLayer::definition() {
    static const HostLayerDefinition definition;
    return definition;
}

const Definition& StridedView::definition() {
    static const Rearrangement definition;
    return definition;
}

const Definition& Reshape::definition() {
    static const Rearrangement definition;
    return definition;
}

const Definition& Concat::definition() {
    static const Rearrangement definition;
    return definition;
}

} // namespace cv::ocl4dnn_ext
