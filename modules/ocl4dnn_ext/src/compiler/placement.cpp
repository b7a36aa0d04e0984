#include "placement.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

class Placer {
public:
    explicit Placer(Graph graph) : graph_(std::move(graph)), editor_(graph_) {
        // An output is a concatenation of one, so that its producer writes straight into it.
        for (TensorId& output : graph_.outputs) {
            const TensorId source = std::exchange(output, graph_.addTensor({graph_.shapeOf(output)}));
            editor_.add({{Concat{0}, {source}, {output}}});
        }
        views_.resize(graph_.tensors.size());
    }

    Schedule run() {
        for (const TensorId input : graph_.inputs)
            schedule_.inputs.push_back(giveStorage(input, Storage::Role::Input));
        for (const TensorId output : graph_.outputs)
            schedule_.outputs.push_back(giveStorage(output, Storage::Role::Output));
        for (TensorId tensor = 0; tensor < static_cast<TensorId>(views_.size()); ++tensor)
            if (graph_.tensors[tensor].constant && !editor_.readersOf(tensor).empty())
                giveStorage(tensor, Storage::Role::Constant);
        for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node) {
            if (node->as<Concat>())
                placeParts(*node);
            else if (editor_.transposes(*node))
                placeTransposed(*node);
        }
        for (const Node& node : graph_.nodes)
            emit(node);
        settleTypes();
        return std::move(schedule_);
    }

private:
    const Operand& giveStorage(TensorId tensor, Storage::Role role = Storage::Role::Intermediate) {
        const Tensor& stored = graph_.tensors[tensor];
        schedule_.storages.push_back(
            {static_cast<size_t>(elementCount(stored.shape)), stored.type, role, stored.constant.value_or(Weights())});
        return *(views_[tensor] = denseOperand(stored.shape, static_cast<int>(schedule_.storages.size()) - 1));
    }

    const Operand& viewOf(TensorId tensor) { return views_[tensor] ? *views_[tensor] : giveStorage(tensor); }

    bool readersAccept(TensorId tensor, const Operand& view) {
        for (const Node* reader : editor_.readersOf(tensor))
            for (size_t input = 0; input < reader->inputs.size(); ++input)
                if (reader->inputs[input] == tensor && !reader->definition().accepts(view, reader->useOf(input)))
                    return false;
        return true;
    }

    // Has `tensor` computed right at `view`, if its producer and its readers can do with that.
    bool tryToPlace(TensorId tensor, const Operand& view) {
        const Node* producer = editor_.producerOf(tensor);
        if (views_[tensor] || !producer || !producer->definition().accepts(view, Use::Output) ||
            !readersAccept(tensor, view))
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

    std::vector<Operand> partsOf(const Node& concat, Operand part) const {
        const int axis = concat.as<Concat>()->axis;
        std::vector<Operand> parts;
        for (const TensorId input : concat.inputs) {
            part.shape = graph_.shapeOf(input);
            parts.push_back(part);
            part.offset += part.shape[axis] * part.strides[axis];
        }
        return parts;
    }

    // As in a DenseNet, where a later Concat has laid the same parts side by side.
    void placeOverParts(const Node& concat) {
        std::optional<Operand> whole = views_[concat.inputs[0]];
        if (!whole)
            return;
        whole->shape = graph_.shapeOf(concat.outputs[0]);
        const std::vector<Operand> parts = partsOf(concat, *whole);
        const auto liesAt = [&](TensorId input, const Operand& part) {
            const std::optional<Operand>& view = views_[input];
            return view && view->storage == part.storage && view->offset == part.offset &&
                   view->strides == part.strides;
        };
        if (std::equal(concat.inputs.begin(), concat.inputs.end(), parts.begin(), liesAt))
            tryToPlace(concat.outputs[0], *whole);
    }

    void placeParts(const Node& concat) {
        placeOverParts(concat);
        const std::vector<Operand> parts = partsOf(concat, viewOf(concat.outputs[0]));
        for (size_t i = 0; i < parts.size(); ++i)
            tryToPlace(concat.inputs[i], parts[i]);
    }

    // Where its output would lie if its input lay densely in a storage of its own.
    Operand asView(const Node& transposition) const {
        const Shape strides = denseStrides(graph_.shapeOf(transposition.inputs[0]));
        return {graph_.shapeOf(transposition.outputs[0]), permuted(strides, transposition.as<StridedView>()->order)};
    }

    bool feedsCopyingReshape(const Node& transposition) {
        const Operand view = asView(transposition);
        const std::vector<Node*>& readers = editor_.readersOf(transposition.outputs[0]);
        return std::any_of(readers.begin(), readers.end(), [&](const Node* reader) {
            return reader->as<Reshape>() && !reshaped(view, graph_.shapeOf(reader->outputs[0]));
        });
    }

    bool needsCopy(const Node& transposition) {
        const TensorId output = transposition.outputs[0];
        return views_[output] || !readersAccept(output, asView(transposition)) || feedsCopyingReshape(transposition);
    }

    // Whether only element-wise kernels write it, which take any strides, and nothing else depends on where it lies.
    bool mayLieAnywhere(TensorId tensor) {
        const Node* writer = views_[tensor] ? nullptr : editor_.fusibleProducerOf(tensor);
        if (!writer)
            return false;
        const bool transposes = editor_.transposes(*writer);
        if (writer->as<Elementwise>() || (transposes && feedsCopyingReshape(*writer)))
            return true;
        return (transposes || writer->as<Concat>() || writer->as<Reshape>()) &&
               std::all_of(writer->inputs.begin(), writer->inputs.end(),
                           [&](TensorId part) { return mayLieAnywhere(part); });
    }

    // Whether a Reshape behind it would need a copy, though it moves whole rows, which any kernel can write.
    bool isWorthLeavingToWriter(const Node& transposition) {
        const Shape& order = transposition.as<StridedView>()->order;
        if (order.back() + 1 != static_cast<int>(order.size()) ||
            graph_.shapeOf(transposition.outputs[0]).back() == 1 || views_[transposition.inputs[0]] ||
            !feedsCopyingReshape(transposition))
            return false;
        // Placing another view would only move the copy there.
        const Node* writer = editor_.producerOf(transposition.inputs[0]);
        while (writer && writer->as<Reshape>())
            writer = editor_.producerOf(writer->inputs[0]);
        return writer && !writer->as<StridedView>() && !writer->as<Concat>();
    }

    // A transposition that would need a copy is left to the kernels that write its input.
    void placeTransposed(const Node& node) {
        if (!(needsCopy(node) && mayLieAnywhere(node.inputs[0])) && !isWorthLeavingToWriter(node))
            return;
        Operand view = viewOf(node.outputs[0]);
        view.shape = graph_.shapeOf(node.inputs[0]);
        view.strides = permuted(view.strides, inverseOrder(node.as<StridedView>()->order));
        tryToPlace(node.inputs[0], view);
    }

    Operand selected(const Node& node) {
        const StridedView& strided = *node.as<StridedView>();
        Operand view = viewOf(node.inputs[0]);
        view.shape = graph_.shapeOf(node.outputs[0]);
        view.strides = permuted(view.strides, strided.order);
        view.offset = view.offsetOf(strided.starts);
        for (size_t axis = 0; axis < view.strides.size(); ++axis)
            view.strides[axis] *= strided.steps[axis];
        return view;
    }

    void emit(const Node& node) {
        if (node.as<Concat>()) {
            const std::vector<Operand> parts = partsOf(node, viewOf(node.outputs[0]));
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
        const Node* origin = node.layers.empty() ? editor_.producerOf(node.inputs[0]) : &node;
        schedule_.jobs.push_back({{{{Elementwise(), {source}, {destination}, origin ? origin->layers : node.layers}}}});
    }

    void emitTask(const Node& node) {
        Task task{{node.operation, {}, {}, node.layers, node.epilogue}};
        for (const TensorId input : node.inputs)
            task.inputs.push_back(viewOf(input));
        for (const TensorId output : node.outputs)
            task.outputs.push_back(viewOf(output));
        if (!node.sharesLaunchWithPrevious)
            schedule_.jobs.emplace_back();
        schedule_.jobs.back().tasks.push_back(std::move(task));
    }

    void settleTypes() {
        for (size_t tensor = 0; tensor < views_.size(); ++tensor)
            if (views_[tensor] && graph_.tensors[tensor].type == ElementType::Float32)
                schedule_.storages[views_[tensor]->storage].type = ElementType::Float32;
        for (Job& job : schedule_.jobs)
            job.changeEachOperand([&](Operand& operand) { operand.type = schedule_.storages[operand.storage].type; });
    }

    Graph graph_;
    GraphEditor editor_;
    std::vector<std::optional<Operand>> views_;
    Schedule schedule_;
};

// One program serves a launch, and only the tasks' views and types show whether it can serve them all.
std::vector<Job> splitMixedJobs(std::vector<Job> jobs) {
    std::vector<Job> split;
    for (Job& job : jobs) {
        const auto first = static_cast<std::ptrdiff_t>(split.size());
        for (Task& task : job.tasks) {
            auto home = std::find_if(split.begin() + first, split.end(),
                                     [&](const Job& other) { return task.definition().canJoin(other, task); });
            if (home == split.end())
                home = split.insert(home, Job());
            home->layers.insert(home->layers.end(), task.layers.begin(), task.layers.end());
            home->tasks.push_back(std::move(task));
        }
    }
    return split;
}

} // namespace

Schedule place(Graph graph) {
    Schedule schedule = Placer(std::move(graph)).run();
    schedule.jobs = splitMixedJobs(std::move(schedule.jobs));
    return schedule;
}

} // namespace cv::ocl4dnn_ext
