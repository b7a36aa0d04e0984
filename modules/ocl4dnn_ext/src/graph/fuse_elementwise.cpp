#include "passes.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// An Elementwise with one of its inputs singled out, and the way back from there through Reshapes.
struct Link {
    Node& consumer;
    size_t input;
    TensorId source;
    std::vector<Node*> reshapes;
};

class Fuser {
public:
    explicit Fuser(GraphEditor& editor) : editor_(editor), graph_(editor.graph) {}

    // Other Elementwise nodes come first, so that x * f(x) closes before it meets the producer of x. Among producers
    // the last input's wins, since models name a residual sum's longer branch last.
    Node* fuseOnce(Node& consumer) {
        for (const bool wantsElementwise : {true, false}) {
            for (size_t input = consumer.inputs.size(); input-- > 0;) {
                moveBehindTransposition(consumer.inputs[input]);
                Link link = linkOf(consumer, input);
                Node* producer = editor_.fusibleProducerOf(link.source);
                if (producer && producer->as<Elementwise>() && isBroadcast(link))
                    moveBehindReshapes(*producer, link);
                if (producer && (producer->as<Elementwise>() != nullptr) == wantsElementwise &&
                    producer->definition().takesEpilogue() && tryToFuse(*producer, link))
                    return producer;
            }
        }
        return nullptr;
    }

    // A Reshape of a strided view would need a copy. The node reads the view itself instead.
    void readThroughViews(Node& consumer) {
        for (size_t input = 0; input < consumer.inputs.size(); ++input) {
            const Link link = linkOf(consumer, input);
            const Node* producer = editor_.producerOf(link.source);
            if (link.reshapes.empty() || !producer || !producer->as<StridedView>())
                continue;
            if (const std::optional<std::vector<Shape>> shapes = inputShapesAtSource(link)) {
                const std::vector<TensorId> inputs = inputsAtSource(link, *shapes);
                editor_.setInputs(consumer, inputs);
                takeOverOutput(consumer, link, graph_.shapeOf(link.source));
                return;
            }
        }
    }

private:
    Link linkOf(Node& consumer, size_t input) {
        Link link{consumer, input, consumer.inputs[input]};
        for (Node* producer = editor_.fusibleProducerOf(link.source); producer && producer->as<Reshape>();
             producer = editor_.fusibleProducerOf(link.source)) {
            link.reshapes.push_back(producer);
            link.source = producer->inputs[0];
        }
        return link;
    }

    bool isBroadcast(const Link& link) const {
        return graph_.shapeOf(link.consumer.inputs[link.input]) != graph_.shapeOf(link.consumer.outputs[0]);
    }

    // An Elementwise that computes a transposition's input computes its output instead, and can then fuse on. With
    // several large inputs it stays, since each might need a copy.
    void moveBehindTransposition(TensorId tensor) {
        Node* transposition = editor_.fusibleProducerOf(tensor);
        if (!transposition || !editor_.transposes(*transposition))
            return;
        Node* producer = editor_.fusibleProducerOf(transposition->inputs[0]);
        const auto isLarge = [&](TensorId input) {
            return !graph_.tensors[input].constant && graph_.shapeOf(input) == graph_.shapeOf(producer->outputs[0]);
        };
        if (!producer || !producer->as<Elementwise>() ||
            std::count_if(producer->inputs.begin(), producer->inputs.end(), isLarge) > 1)
            return;
        std::vector<TensorId> inputs = producer->inputs;
        for (TensorId& input : inputs)
            input = editor_.transposed(input, transposition->as<StridedView>()->order, producer->layers);
        editor_.remove(*transposition);
        editor_.setInputs(*producer, std::move(inputs));
        editor_.setOutputs(*producer, {tensor});
    }

    // A consumer that broadcasts cannot move ahead of the Reshapes, but an Elementwise producer can move behind them.
    void moveBehindReshapes(Node& producer, Link& link) {
        const auto isWhole = [&](TensorId input) { return graph_.shapeOf(input) == graph_.shapeOf(link.source); };
        if (link.reshapes.empty() || !std::all_of(producer.inputs.begin(), producer.inputs.end(), isWhole))
            return;
        link.source = link.consumer.inputs[link.input];
        for (Node* reshape : std::exchange(link.reshapes, {}))
            editor_.remove(*reshape);
        const Shape shape = graph_.shapeOf(link.source);
        std::vector<TensorId> inputs = producer.inputs;
        for (TensorId& input : inputs)
            input = editor_.reshaped(input, shape, producer.layers);
        editor_.setInputs(producer, std::move(inputs));
        editor_.setOutputs(producer, {link.source});
    }

    // What the consumer's inputs would be if it ran ahead of the Reshapes.
    std::optional<std::vector<Shape>> inputShapesAtSource(const Link& link) const {
        if (!link.reshapes.empty() && isBroadcast(link))
            return std::nullopt;
        std::vector<Shape> shapes;
        for (const TensorId input : link.consumer.inputs) {
            const std::optional<Shape> shape =
                link.reshapes.empty()
                    ? graph_.shapeOf(input)
                    : reshapedBroadcast(graph_.shapeOf(input), graph_.shapeOf(link.consumer.outputs[0]),
                                        graph_.shapeOf(link.source));
            if (!shape)
                return std::nullopt;
            shapes.push_back(*shape);
        }
        return shapes;
    }

    std::vector<TensorId> inputsAtSource(const Link& link, const std::vector<Shape>& shapes) {
        const Node& consumer = link.consumer;
        std::vector<TensorId> inputs;
        for (const TensorId input : consumer.inputs)
            inputs.push_back(input == consumer.inputs[link.input]
                                 ? link.source
                                 : editor_.reshaped(input, shapes[inputs.size()], consumer.layers));
        return inputs;
    }

    // `node` computes the consumer's output from now on, in `shape` and ahead of the link's Reshapes.
    void takeOverOutput(Node& node, const Link& link, const Shape& shape) {
        const TensorId output = link.consumer.outputs[0];
        if (link.reshapes.empty()) {
            editor_.setOutputs(node, {output});
            return;
        }
        const TensorId early = graph_.addTensor({shape, graph_.tensors[output].type});
        editor_.setOutputs(node, {early});
        editor_.setInputs(*link.reshapes.front(), {early});
        editor_.setOutputs(*link.reshapes.front(), {output});
        for (size_t index = 1; index < link.reshapes.size(); ++index)
            editor_.remove(*link.reshapes[index]);
    }

    bool tryToFuse(Node& producer, const Link& link) {
        Node& consumer = link.consumer;
        // Only an Elementwise is cheap enough to repeat for each element that a broadcast reaches.
        if (isBroadcast(link) && !producer.as<Elementwise>())
            return false;
        const std::optional<std::vector<Shape>> shapes = inputShapesAtSource(link);
        const Shape shape = graph_.shapeOf(link.source);
        const auto isTaken = [&](const Shape& side) { return producer.definition().takesSideInput(side, shape); };
        const Expression epilogue = continuedBy(producer, consumer, consumer.inputs[link.input]).epilogue;
        if (!shapes || !std::all_of(shapes->begin(), shapes->end(), isTaken) || !epilogue.fitsInAKernel())
            return false;

        std::vector<TensorId> sides = producer.sideInputs();
        for (const TensorId input : inputsAtSource(link, *shapes))
            if (input != link.source)
                sides.push_back(input);
        editor_.setEpilogue(producer, epilogue, sides);
        addLayers(producer, consumer.layers);
        takeOverOutput(producer, link, shape);
        editor_.remove(consumer);
        return true;
    }

    GraphEditor& editor_;
    Graph& graph_;
};

// Its readers then load no more than it and they did together.
bool isWorthRepeating(GraphEditor& editor, const Node& node) {
    constexpr size_t mostSteps = 4;
    const auto isCheap = [](const Expression::Step& step) { return step.function <= Function::Minimum; };
    const std::vector<Expression::Step>& steps = node.epilogue.steps();
    if (!node.as<Elementwise>() || steps.empty() || steps.size() > mostSteps || node.inputs.size() > 2 ||
        !std::all_of(steps.begin(), steps.end(), isCheap))
        return false;
    const TensorId output = node.outputs[0];
    const std::vector<Node*>& readers = editor.readersOf(output);
    return !editor.isOutput(output) && readers.size() <= 3 &&
           std::all_of(readers.begin(), readers.end(), [&](const Node* reader) {
               return reader->as<Elementwise>() && continuedBy(node, *reader, output).fits();
           });
}

} // namespace

Continuation continuedBy(const Node& producer, const Node& consumer, TensorId through) {
    Continuation both{{}, producer.sideInputs()};
    std::vector<Expression> inputs;
    for (const TensorId input : consumer.inputs) {
        if (input != through)
            both.sides.push_back(input);
        inputs.push_back(input == through ? producer.epilogue : Expression::input(static_cast<int>(both.sides.size())));
    }
    both.epilogue = consumer.epilogue.of(inputs);
    return both;
}

void repeatCheapSteps(GraphEditor& editor) {
    for (const Node& node : editor.graph.nodes) {
        if (!isWorthRepeating(editor, node))
            continue;
        const std::vector<Node*>& readers = editor.readersOf(node.outputs[0]);
        if (!readers.empty())
            readers.front()->layers.insert(readers.front()->layers.begin(), node.layers.begin(), node.layers.end());
        while (!readers.empty()) {
            Node& reader = *readers.front();
            const Continuation both = continuedBy(node, reader, node.outputs[0]);
            reader.epilogue = {};
            editor.setInputs(reader, {node.inputs[0]});
            editor.setEpilogue(reader, both.epilogue, both.sides);
        }
    }
}

void fuseElementwise(GraphEditor& editor) {
    Fuser fuser(editor);
    // NOLINTNEXTLINE(modernize-loop-convert): fusing adds nodes.
    for (size_t index = 0, count = editor.graph.nodes.size(); index < count; ++index) {
        for (Node* node = &editor.graph.nodes[index]; node && node->as<Elementwise>();) {
            Node* fused = fuser.fuseOnce(*node);
            if (!fused)
                fuser.readThroughViews(*node);
            node = fused;
        }
    }
}

} // namespace cv::ocl4dnn_ext
