// What ONNX's node tests do not reach: sizes that vary, operators together, and the Net around them.
#include "harness.hpp"

namespace reader_test {
namespace {

cv::Mat row(const std::vector<float>& values) {
    return cv::Mat(values, true).reshape(1, 1);
}

TEST(Onnx, ShapeArithmeticFoldsAtEachSize) {
    OnnxGraph graph;
    const std::string x = graph.input("x", {0, 2, 0});
    const std::string last = graph.add("Gather", {graph.add("Shape", {x}), graph.integers({-1})});
    // On the way it passes what a float holds exactly.
    const std::string large = graph.integers({(std::int64_t{1} << 40) + 1});
    const std::string same = graph.add("Sub", {graph.add("Add", {last, large}), large});
    const std::string shape = graph.add("Concat", {graph.integers({-1}), graph.add("Mul", {same, graph.integers({2})})},
                                        attribute("axis", 0));
    graph.output("y", graph.add("Neg", {graph.add("Reshape", {x, shape})}));
    Net net = netOf(graph);
    for (const Shape& size : {Shape{1, 2, 3}, {4, 2, 5}, {1, 2, 3}}) {
        const cv::Mat input = randomTensor(size);
        const cv::Mat output = outputsOf(net, {input})[0];
        EXPECT_EQ(support::shapeOf(output), (Shape{size[0], 2 * size[2]}));
        EXPECT_TRUE(haveElements(output, elementsOf(-input)));
        EXPECT_EQ(engine::report(net).launches, 1);
    }
    EXPECT_TRUE(failsSaying([&] { outputsOf(net, {randomTensor({2, 3})}); }, {"'x' needs 3 axes"}));
}

TEST(Onnx, AShapeThatIsAnInputMayChange) {
    OnnxGraph graph;
    graph.output("y", graph.add("Reshape", {graph.input("x", {2, 6}), graph.input("shape", {2}, OnnxGraph::Int64)}));
    Net net = netOf(graph);
    EXPECT_EQ(support::shapeOf(outputsOf(net, {randomTensor({2, 6}), row({3, 4})})[0]), (Shape{3, 4}));
    EXPECT_EQ(support::shapeOf(outputsOf(net, {randomTensor({2, 6}), row({-1, 2})})[0]), (Shape{6, 2}));
}

TEST(Onnx, TheDataDecideHowMuchComesOut) {
    OnnxGraph graph;
    const std::string x = graph.input("x", {6});
    const auto where = [&](const char* comparison) {
        const std::string places = graph.add("NonZero", {graph.add(comparison, {x, graph.scalar(0)})});
        return graph.add("GatherND", {x, graph.add("Transpose", {places})});
    };
    const std::string positive = where("Greater");
    const std::string count = graph.add("Min", {graph.add("Shape", {positive}), graph.integers({2})});
    const std::string both =
        graph.add("Concat", {graph.add("TopK", {positive, count}, "", 2), where("Less")}, attribute("axis", 0));
    graph.output("both", both);
    graph.output("sum", graph.add("ReduceSum", {both}));
    graph.output("rest", graph.add("Slice", {both, graph.integers({1}), graph.integers({3})}));
    Net net = netOf(graph, 17, engine::PRECISION_FP16);
    const auto expectFor = [&](const std::vector<float>& input, const std::vector<std::vector<float>>& expected) {
        const Blobs outputs = outputsOf(net, {row(input)});
        for (size_t index = 0; index < expected.size(); ++index)
            EXPECT_TRUE(haveElements(outputs[index], expected[index])) << index;
    };
    expectFor({1, -2, 5, 0, 3, -4}, {{5, 3, -2, -4}, {2}, {3, -2}});
    expectFor({0, 0, 0, 0, 0, 0}, {{}, {0}, {}});
    expectFor({0, 7, 0, -1, 0, 0}, {{7, -1}, {6}, {-1}});
    EXPECT_TRUE(ranOnDevice(net));
}

TEST(Onnx, TheDataChooseABranch) {
    OnnxGraph graph;
    const std::string x = graph.input("x", {1, 100});
    const auto branch = [&](int kept, const char* name) {
        OnnxGraph inner;
        inner.output(name, inner.add("Slice", {x, inner.integers({kept}), inner.integers({2 * std::int64_t{kept}}),
                                               inner.integers({1})}));
        return inner.asSubgraph(name);
    };
    graph.output("y", graph.add("If", {graph.add("Greater", {graph.add("ReduceSum", {x}), graph.scalar(0)})},
                                branch(1, "then_branch") + branch(3, "else_branch")));
    Net net = netOf(graph);
    EXPECT_TRUE(haveElements(outputsOf(net, {cv::Mat(1, 100, CV_32F, 2)})[0], {2}));
    EXPECT_TRUE(haveElements(outputsOf(net, {cv::Mat(1, 100, CV_32F, -2)})[0], {-2, -2, -2}));
}

TEST(Onnx, IndicesStayExactInHalvesAndBadOnesAreNamed) {
    OnnxGraph graph;
    std::vector<float> table(5000);
    table[4098] = 1;
    const std::string next = graph.add("Add", {graph.input("ids", {1, 2}, OnnxGraph::Int64), graph.integers({1})});
    graph.output("y", graph.add("Gather", {graph.weights(row(table), {5000}), next}));
    graph.output("squares", graph.add("Mul", {graph.add("Mod", {next, graph.integers({4200})}), next}));
    Net net = netOf(graph, 17, engine::PRECISION_FP16);
    net.setInput(row({4097, 2}));
    EXPECT_TRUE(haveElements(net.forward("y"), {1, 0}));
    EXPECT_TRUE(failsSaying([&] { net.forward("squares"); }, {"'squares'", "2^24"}));
    EXPECT_TRUE(failsSaying([&] { outputsOf(net, {row({4999, 2})}); }, {"index 5000", "5000 elements"}));
    EXPECT_TRUE(failsSaying([&] { outputsOf(net, {row({2e7, 2})}); }, {"'ids'", "2^24"}));
    EXPECT_TRUE(haveElements(outputsOf(net, {row({4094, 2})})[1], {4095 * 4095, 9}, 0));
    EXPECT_EQ(engine::report(net).precision, engine::PRECISION_FP16);
}

TEST(Onnx, LargeIntegersAreRoundedUnlessTheirLastDigitsMatter) {
    OnnxGraph graph;
    const std::string large = graph.add("Mul", {graph.input("x", {1, 2}, OnnxGraph::Int64), graph.integers({10001})});
    graph.output("floats", graph.add("Cast", {graph.add("Add", {large, graph.integers({1})})}, attribute("to", 1)));
    graph.output("above", graph.add("Greater", {large, graph.integers({20000})}));
    graph.output("remainders", graph.add("Mod", {large, graph.integers({7})}));
    graph.output("differences", graph.add("Sub", {large, graph.integers({50000000})}));
    Net net = netOf(graph);
    net.setInput(row({1, 5001}));
    EXPECT_TRUE(haveElements(net.forward("floats"), {10002, 50015002.0F}, 1e-6));
    EXPECT_TRUE(haveElements(net.forward("above"), {0, 1}));
    for (const char* output : {"remainders", "differences"})
        EXPECT_TRUE(failsSaying([&] { net.forward(output); }, {output, "2^24"}));
}

TEST(Onnx, AMaskMakesNoNan) {
    OnnxGraph graph;
    const std::string x = graph.input("x", {1, 1, 2, 2});
    const std::string mask = graph.add("Greater", {x, graph.scalar(0)});
    graph.output("rectified", graph.add("Relu", {graph.add("Where", {mask, x, graph.scalar(-INFINITY)})}));
    graph.output("attended", graph.add("Attention", {x, x, x, mask}));
    Net net = netOf(graph, 23);
    const Blobs outputs = outputsOf(net, {row({-1, -2, 3, -4}).reshape(1, {1, 1, 2, 2})});
    EXPECT_TRUE(haveElements(outputs[0], {0, 0, 3, 0}));
    EXPECT_TRUE(haveElements(outputs[1], {0, 0, -1, -2}));
}

TEST(Onnx, OneOutputRunsAtASizeThatAnotherCannotTake) {
    OnnxGraph graph;
    const std::string features = graph.add("Relu", {graph.input("x", {1, 2})});
    graph.output("features", features);
    graph.output("y", graph.add("Neg", {graph.add("Add", {features, graph.weights(row({1, 2}), {2})})}));
    Net net = netOf(graph, 17);
    net.setInput(row({-1, 2, 3}));
    EXPECT_TRUE(haveElements(net.forward("features"), {0, 2, 3}));
    EXPECT_TRUE(failsSaying([&] { net.forward("y"); }, {"(Add) cannot take 1x3"}));
}

TEST(Onnx, FunctionsAreWrittenOut) {
    const std::string alpha = bytesField(5, bytesField(1, "alpha") + bytesField(21, "slope"));
    const std::string function =
        bytesField(1, "Leaky") + bytesField(4, "in") + bytesField(5, "out") +
        bytesField(7, bytesField(1, "in") + bytesField(2, "out") + bytesField(4, "LeakyRelu") + alpha);
    OnnxGraph graph;
    graph.output("y", graph.add("Leaky", {graph.add("Leaky", {graph.input("x", {1, 2})}, attribute("slope", 0.5F))},
                                attribute("slope", 0.25F)));
    Net net = engine::detail::readForCpu(saved("function.onnx", graph.asModel(17, bytesField(25, function))));
    EXPECT_TRUE(haveElements(outputsOf(net, {row({-8, 3})})[0], {-1, 3}));
}

// [batch][token][head * channel] in and out, with `scoring` between the first product and the softmax.
OnnxGraph attention(float factor, const std::function<std::string(OnnxGraph&, const std::string&)>& scoring,
                    bool forgives = false) {
    OnnxGraph graph;
    const auto byHead = [&](const char* name, const Shape& order) {
        const std::string split = graph.add("Reshape", {graph.input(name, {2, 9, 16}), graph.integers({0, 0, 2, 8})});
        return graph.add("Transpose", {split}, attribute("perm", order));
    };
    const std::string queries = graph.add("Mul", {byHead("q", {0, 2, 1, 3}), graph.scalar(factor)});
    const std::string keys = graph.add("Mul", {byHead("k", {0, 2, 3, 1}), graph.scalar(factor)});
    const std::string values = byHead("v", {0, 2, 1, 3});
    std::string shares = graph.add("Softmax", {scoring(graph, graph.add("MatMul", {queries, keys}))});
    if (forgives)
        shares = graph.add("Where", {graph.add("IsNaN", {shares}), graph.scalar(0), shares});
    const std::string merged =
        graph.add("Transpose", {graph.add("MatMul", {shares, values})}, attribute("perm", Shape{0, 2, 1, 3}));
    graph.output("y", graph.add("Reshape", {merged, graph.integers({0, 0, -1})}));
    return graph;
}

TEST(Onnx, AttentionIsOneLaunchInItsUsualSpellings) {
    const Blobs inputs{randomTensor({2, 9, 16}, 1), randomTensor({2, 9, 16}, 2), randomTensor({2, 9, 16}, 3)};
    const auto divided = [](OnnxGraph& graph, const std::string& scores) {
        return graph.add("Div", {scores, graph.scalar(3)});
    };
    const auto biased = [](OnnxGraph& graph, const std::string& scores) {
        return graph.add("Add", {scores, graph.weights(randomTensor({81}), {9, 9})});
    };
    const auto masked = [](OnnxGraph& graph, const std::string& scores) {
        // The first query sees no key.
        const std::string seen =
            graph.add("Trilu", {graph.weights(cv::Mat::ones(9, 9, CV_32F), {9, 9}), graph.integers({-1}, true)},
                      attribute("upper", 0));
        return graph.add("Where", {graph.add("Cast", {seen}, attribute("to", 9)), scores, graph.scalar(-INFINITY)});
    };
    EXPECT_EQ(expectHostsAnswer(attention(1, divided), inputs), Names{"attention"});
    EXPECT_EQ(expectHostsAnswer(attention(0.6F, biased), inputs, 17, engine::PRECISION_FP16), Names{"attention"});
    EXPECT_EQ(expectHostsAnswer(attention(0.6F, masked, true), inputs), Names{"attention"});

    OnnxGraph graph;
    const Names operands{graph.input("q", {2, 9, 16}), graph.input("k", {2, 9, 16}), graph.input("v", {2, 9, 16})};
    graph.output("y",
                 graph.add("Attention", operands,
                           attribute("q_num_heads", 2) + attribute("kv_num_heads", 2) + attribute("scale", 1 / 3.0F)));
    EXPECT_EQ(expectHostsAnswer(graph, inputs, 23), Names{"attention"});
    Net spelt = netOf(attention(1, divided));
    Net whole = netOf(graph, 23);
    EXPECT_TRUE(haveElements(outputsOf(whole, inputs)[0], elementsOf(outputsOf(spelt, inputs)[0])));
}

// The node tests give weights as inputs, so they reach only the form that is written out.
TEST(Onnx, RecurrencesWithConstantWeightsMatchThoseWrittenOut) {
    for (const auto& [type, gates] : std::map<std::string, int>{{"GRU", 3}, {"LSTM", 4}, {"RNN", 1}}) {
        for (const char* direction : {"reverse", "bidirectional"}) {
            SCOPED_TRACE(type + " " + direction);
            const int directions = direction[0] == 'b' ? 2 : 1;
            const auto graphWith = [&, type = type, gates = gates](const std::string& more) {
                OnnxGraph graph;
                const auto weights = [&](const Shape& shape) {
                    return graph.weights(randomTensor(shape, shape.size() + shape.back()), shape);
                };
                Names inputs{graph.input("x", {3, 2, 4}),
                             weights({directions, 5 * gates, 4}),
                             weights({directions, 5 * gates, 5}),
                             weights({directions, 10 * gates}),
                             "",
                             weights({directions, 2, 5})};
                if (type == "LSTM")
                    inputs.insert(inputs.end(), {inputs.back(), weights({directions, 15})});
                const std::string own = type == "GRU" ? attribute("linear_before_reset", 1) : "";
                const std::string y =
                    graph.add(type, inputs, attribute("direction", direction) + own + more, type == "LSTM" ? 3 : 2);
                graph.output("y", y);
                graph.output("last", y + (type == "LSTM" ? "2" : "1"));
                return engine::detail::readForCpu(saved("recurrent.onnx", graph.asModel()));
            };
            Net usual = graphWith("");
            Net writtenOut = graphWith(attribute("clip", 1000.0F));
            const Blobs actual = outputsOf(usual, {randomTensor({3, 2, 4})});
            const Blobs expected = outputsOf(writtenOut, {randomTensor({3, 2, 4})});
            for (const size_t index : {0, 1})
                EXPECT_TRUE(haveElements(actual[index], elementsOf(expected[index])));
        }
    }
}

TEST(Onnx, WorksWithTheModelClasses) {
    OnnxGraph graph;
    graph.output("scores",
                 graph.add("Flatten", {graph.add("GlobalAveragePool", {graph.input("image", {0, 3, 8, 8})})}));
    cv::dnn::ClassificationModel model(netOf(graph));
    const auto [best, score] = model.classify(cv::Mat(20, 30, CV_8UC3, cv::Scalar(1, 9, 5)));
    EXPECT_EQ(best, 1);
    EXPECT_NEAR(score, 9, 1e-4);
}

#if CV_VERSION_MAJOR >= 5
TEST(Onnx, ANetOfTheNewEngineIsSentToReadNet) {
    Net net = cv::dnn::readNet(support::sourcePath("testdata/cases/conv_asym_pad/net.onnx").string());
    EXPECT_TRUE(failsSaying([&] { engine::accelerate(net, strictly()); }, {"ocl4dnn_ext::readNet"}));
}
#endif

} // namespace
} // namespace reader_test
