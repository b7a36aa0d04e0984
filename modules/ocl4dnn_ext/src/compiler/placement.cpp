#include "placement.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

bool hasEvenlySpacedPixels(const Operand& view) {
    const Shape& shape = view.shape;
    return (shape[3] == 1 || view.strides[3] == 1) &&
           reshapedStrides(shape, view.strides, {shape[0], shape[1] * shape[2], shape[3]}).has_value();
}

bool canWorkOn(const Node& node, const Operand& view, bool isFirstInput) {
    if (node.onlyRearranges() || node.as<Elementwise>() || node.as<MatrixProduct>())
        return true;
    // A first layer has so few channels that it reads planar images as quickly as a copy would.
    constexpr int fewChannels = 4;
    if (node.as<Convolution>() && isFirstInput && view.shape[3] <= fewChannels)
        return true;
    return node.as<Convolution>() || node.as<Pooling>() ? hasEvenlySpacedPixels(view) : view.isDense();
}

bool needsFullPrecision(const Node& node, bool isOutput) {
    const auto* pooling = node.as<Pooling>();
    return node.as<HostLayer>() || node.as<DetectionOutput>() || node.as<Softmax>() || node.as<Region>() ||
           node.as<RegionSuppression>() || (isOutput && pooling && pooling->kind == Pooling::IndexOfMaximum);
}

// Matrix units multiply halves four times as fast, which pays for a launch that converts a large product's input.
bool isWorthHalves(const Node& node, const Shape& input) {
    const auto* convolution = node.as<Convolution>();
    if (node.sharesLaunchWithPrevious || input[3] / convolution->groups < 32)
        return false;
    const Window& window = convolution->window;
    const double usesOfEach =
        1.0 * convolution->columns() / convolution->groups * window.taps() / window.y.stride / window.x.stride;
    return usesOfEach >= 256 && usesOfEach * static_cast<double>(elementCount(input)) >= 3e8;
}

class Placer {
public:
    Placer(Graph graph, bool preferHalf) : graph_(std::move(graph)), preferHalf_(preferHalf) {
        // An output is a concatenation of one, so that its producer writes straight into it.
        for (TensorId& output : graph_.outputs) {
            const TensorId source = output;
            output = graph_.addTensor(graph_.shapeOf(source));
            graph_.nodes.push_back({Concat{0}, {source}, {output}});
        }
        views_.resize(graph_.tensors.size());
        readers_.resize(graph_.tensors.size());
        for (const Node& node : graph_.nodes)
            for (const TensorId input : node.inputs)
                readers_[input].push_back(&node);
    }

    Schedule run() {
        for (const TensorId input : graph_.inputs)
            schedule_.inputs.push_back(giveStorage(input, Storage::Role::Input));
        for (const TensorId output : graph_.outputs)
            schedule_.outputs.push_back(giveStorage(output, Storage::Role::Output));
        for (TensorId tensor = 0; tensor < static_cast<TensorId>(views_.size()); ++tensor)
            if (!graph_.tensors[tensor].constant.empty() && !readers_[tensor].empty())
                giveStorage(tensor, Storage::Role::Constant);
        for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node)
            if (node->as<Concat>())
                placeParts(*node);
        for (const Node& node : graph_.nodes)
            emit(node);
        if (preferHalf_)
            storeInHalves();
        return std::move(schedule_);
    }

private:
    const Operand& giveStorage(TensorId tensor, Storage::Role role = Storage::Role::Intermediate) {
        return *(views_[tensor] = addStorage(graph_.tensors[tensor], role));
    }

    Operand addStorage(const Tensor& tensor, Storage::Role role) {
        schedule_.storages.push_back({elementCount(tensor.shape) * sizeof(float), role, tensor.constant});
        fullPrecision_.push_back(role != Storage::Role::Intermediate);
        return denseOperand(tensor.shape, static_cast<int>(schedule_.storages.size()) - 1);
    }

    const Operand& viewOf(TensorId tensor) { return views_[tensor] ? *views_[tensor] : giveStorage(tensor); }

    bool readersAccept(TensorId tensor, const Operand& view) const {
        return std::all_of(readers_[tensor].begin(), readers_[tensor].end(), [&](const Node* reader) {
            return canWorkOn(*reader, view, reader->inputs.size() == 1 || reader->inputs[1] != tensor);
        });
    }

    // Has `tensor` computed right at `view`, if its producer and its readers can do with that.
    bool tryToPlace(TensorId tensor, const Operand& view) {
        const Node* producer = graph_.producerOf(tensor);
        if (views_[tensor] || !producer || !canWorkOn(*producer, view, false) || !readersAccept(tensor, view))
            return false;
        if (producer->as<Reshape>()) {
            const std::optional<Operand> source = reshaped(view, graph_.shapeOf(producer->inputs[0]));
            if (!source || !tryToPlace(producer->inputs[0], *source))
                return false;
        }
        views_[tensor] = view;
        return true;
    }

    static std::optional<Operand> reshaped(const Operand& view, const Shape& shape) {
        const std::optional<Shape> strides = reshapedStrides(view.shape, view.strides, shape);
        return strides ? std::optional(Operand{shape, *strides, view.storage, view.offset}) : std::nullopt;
    }

    std::vector<Operand> partsOf(const Node& concat) {
        const int axis = concat.as<Concat>()->axis;
        Operand part = viewOf(concat.outputs[0]);
        std::vector<Operand> parts;
        for (const TensorId input : concat.inputs) {
            part.shape = graph_.shapeOf(input);
            parts.push_back(part);
            part.offset += part.shape[axis] * part.strides[axis];
        }
        return parts;
    }

    void placeParts(const Node& concat) {
        const std::vector<Operand> parts = partsOf(concat);
        for (size_t i = 0; i < parts.size(); ++i)
            tryToPlace(concat.inputs[i], parts[i]);
    }

    Operand selected(const Node& node) {
        const StridedView& select = *node.as<StridedView>();
        Operand view = viewOf(node.inputs[0]);
        view.shape = graph_.shapeOf(node.outputs[0]);
        view.strides = permuted(view.strides, select.order);
        view.offset = view.offsetOf(select.starts);
        for (size_t axis = 0; axis < view.strides.size(); ++axis)
            view.strides[axis] *= select.steps[axis];
        return view;
    }

    void emit(const Node& node) {
        if (node.as<Concat>()) {
            const std::vector<Operand> parts = partsOf(node);
            for (size_t i = 0; i < parts.size(); ++i)
                copyUnlessSame(viewOf(node.inputs[i]), parts[i], node);
        } else if (node.as<StridedView>()) {
            aliasOrCopy(selected(node), node);
        } else if (node.as<Reshape>()) {
            const Operand source = viewOf(node.inputs[0]);
            if (const std::optional<Operand> view = reshaped(source, graph_.shapeOf(node.outputs[0])))
                aliasOrCopy(*view, node);
            else if (!views_[node.outputs[0]])
                copyUnlessSame(source, denseOperand(source.shape, viewOf(node.outputs[0]).storage), node);
        } else {
            emitTask(node);
        }
    }

    void aliasOrCopy(const Operand& source, const Node& node) {
        const TensorId output = node.outputs[0];
        if (!views_[output] && readersAccept(output, source))
            views_[output] = source;
        else
            copyUnlessSame(source, viewOf(output), node);
    }

    void copyUnlessSame(const Operand& source, const Operand& destination, const Node& node) {
        if (source.storage == destination.storage && source.offset == destination.offset)
            return;
        const Node* origin = node.layers.empty() ? graph_.producerOf(node.inputs[0]) : &node;
        schedule_.jobs.push_back({{{Elementwise(), {source}, {destination}, origin ? origin->layers : node.layers}}});
    }

    void emitTask(const Node& node) {
        Task task{node.operation, {}, {}, node.layers};
        for (const TensorId input : node.inputs)
            task.inputs.push_back(viewOf(input));
        for (const TensorId output : node.outputs)
            task.outputs.push_back(viewOf(output));
        if (preferHalf_ && node.as<Convolution>() && fullPrecision_[task.inputs[0].storage] &&
            isWorthHalves(node, task.inputs[0].shape)) {
            const Operand halves = addStorage({task.inputs[0].shape}, Storage::Role::Intermediate);
            copyUnlessSame(std::exchange(task.inputs[0], halves), halves, node);
        }
        for (const bool isOutput : {false, true})
            for (const Operand& operand : isOutput ? task.outputs : task.inputs)
                if (needsFullPrecision(node, isOutput))
                    fullPrecision_[operand.storage] = true;
        if (!node.sharesLaunchWithPrevious)
            schedule_.jobs.emplace_back();
        schedule_.jobs.back().tasks.push_back(std::move(task));
    }

    void storeInHalves() {
        for (size_t storage = 0; storage < fullPrecision_.size(); ++storage)
            if (!fullPrecision_[storage])
                schedule_.storages[storage].bytes /= 2;
        for (Job& job : schedule_.jobs)
            for (Task& task : job.tasks)
                for (std::vector<Operand>* operands : {&task.inputs, &task.outputs})
                    for (Operand& operand : *operands)
                        operand.isHalf = !fullPrecision_[operand.storage];
    }

    Graph graph_;
    bool preferHalf_;
    std::vector<std::optional<Operand>> views_;
    std::vector<std::vector<const Node*>> readers_;
    std::vector<bool> fullPrecision_; // by storage
    Schedule schedule_;
};

// One program serves a launch, so its tasks must agree on their element types and on how they may load their input.
bool fitOneProgram(const Task& a, const Task& b) {
    const auto kindOf = [](const Task& task) {
        const Operand& input = task.inputs[0];
        return std::tuple(input.isHalf, task.inputs.back().isHalf, task.outputs[0].isHalf, task.outputs.back().isHalf,
                          input.holdsVectors(16 / input.elementBytes()));
    };
    // The kernel for planar first layers takes one at a time.
    return kindOf(a) == kindOf(b) && a.inputs[0].strides[3] == 1 && b.inputs[0].strides[3] == 1;
}

std::vector<Job> splitMixedJobs(std::vector<Job> jobs) {
    constexpr size_t mostTasks = 12;
    std::vector<Job> split;
    for (Job& job : jobs) {
        const auto first = static_cast<std::ptrdiff_t>(split.size());
        for (Task& task : job.tasks) {
            auto home = std::find_if(split.begin() + first, split.end(), [&](const Job& other) {
                return other.tasks.size() < mostTasks && fitOneProgram(other.task(), task);
            });
            if (home == split.end())
                home = split.insert(home, Job());
            home->layers.insert(home->layers.end(), task.layers.begin(), task.layers.end());
            home->tasks.push_back(std::move(task));
        }
    }
    return split;
}

} // namespace

Schedule place(Graph graph, bool preferHalf) {
    Schedule schedule = Placer(std::move(graph), preferHalf).run();
    schedule.jobs = splitMixedJobs(std::move(schedule.jobs));
    return schedule;
}

} // namespace cv::ocl4dnn_ext
