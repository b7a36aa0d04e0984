// Blocks of today's networks that move their tensors about, and the few copies that they should cost.
#include "harness.hpp"

namespace reader_test {
namespace {

class Copies : public testing::Test {
protected:
    static constexpr int channels = 8;
    static constexpr int height = 4;
    static constexpr int width = 6;
    static constexpr int pixels = height * width;

    std::string weights(const Shape& shape) { return graph.weights(0.4 * randomTensor(shape, ++seed), shape); }

    std::string pointwise(const std::string& image, int from = channels, int to = channels) {
        return graph.add("Conv", {image, weights({to, from, 1, 1}), weights({to})});
    }

    std::string normalized(const std::string& image, int count) {
        const std::string scaled = graph.add("Mul", {image, weights({1, count, 1, 1})});
        return graph.add("Relu", {graph.add("Add", {scaled, weights({1, count, 1, 1})})});
    }

    std::string reshaped(const std::string& tensor, const std::vector<std::int64_t>& shape) {
        return graph.add("Reshape", {tensor, graph.integers(shape)});
    }

    std::string transposed(const std::string& tensor, const Shape& axes) {
        return graph.add("Transpose", {tensor}, attribute("perm", axes));
    }

    std::string shuffled(const std::string& image) {
        const std::string groups = reshaped(image, {2, 2, channels / 2, height, width});
        return reshaped(transposed(groups, {0, 2, 1, 3, 4}), {2, channels, height, width});
    }

    std::string joined(const Names& parts) { return graph.add("Concat", parts, attribute("axis", 1)); }

    // Ends the graph with a convolution whose result lies as it gives it. Returns the element-wise launches.
    std::ptrdiff_t looseStepsUpTo(const std::string& image, int count = channels) {
        graph.output("y", transposed(pointwise(image, count), {0, 2, 3, 1}));
        expectHostsAnswer(graph, {input}, 17, engine::PRECISION_FP16);
        kernels = expectHostsAnswer(graph, {input});
        return std::count(kernels.begin(), kernels.end(), "elementwise");
    }

    // Each of the tensors holds the same elements.
    void expectAlike(const std::string& first, const std::string& second) const {
        OnnxGraph both = graph;
        both.output("first", first);
        both.output("second", second);
        Net net = netOf(both);
        const Blobs outputs = outputsOf(net, {input});
        EXPECT_TRUE(haveElements(outputs.at(0), elementsOf(outputs.at(1))));
    }

    OnnxGraph graph;
    int seed = 0;
    cv::Mat input = randomTensor({2, height, width, channels});
    std::string stem = pointwise(transposed(graph.input("x", {2, height, width, channels}), {0, 3, 1, 2}));
    Names kernels;
};

TEST_F(Copies, ADenseBlockHasNone) {
    constexpr int layers = 4;
    Names features{stem};
    for (int count = channels; count <= layers * channels; count += channels)
        features.push_back(pointwise(normalized(joined(features), count), count));
    // Each layer's own normalization.
    EXPECT_EQ(looseStepsUpTo(joined(features), (layers + 1) * channels), layers);
}

TEST_F(Copies, PartsThatLieInAnotherOrderStillGetTheirs) {
    const std::string other = pointwise(stem);
    const std::string mixed = pointwise(joined({other, stem}), 2 * channels);
    EXPECT_EQ(looseStepsUpTo(joined({stem, other, mixed}), 3 * channels), 2);
}

TEST_F(Copies, ABatchNormAfterAConcatJoinsEachPart) {
    const std::string parts = joined({pointwise(stem, channels, 3), graph.add("Tanh", {pointwise(stem, channels, 5)})});
    EXPECT_EQ(looseStepsUpTo(normalized(parts, channels)), 0);
}

TEST_F(Copies, AShuffleOfChannelsIsOne) {
    const std::string mixed = shuffled(stem);
    expectAlike(mixed, graph.add("Gather", {stem, graph.integers({0, 4, 1, 5, 2, 6, 3, 7})}, attribute("axis", 1)));
    EXPECT_EQ(looseStepsUpTo(mixed), 1);
}

TEST_F(Copies, AnExpandedFactorIsNeverStored) {
    const std::string means = reshaped(graph.add("GlobalMaxPool", {stem}), {2, 1, channels});
    const std::string gates = graph.add("Conv", {means, weights({1, 1, 3})}, attribute("pads", Shape{1, 1}));
    const std::string expanded =
        graph.add("Expand", {reshaped(gates, {2, channels, 1, 1}), graph.integers({2, channels, height, width})});
    EXPECT_EQ(looseStepsUpTo(graph.add("Mul", {stem, expanded})), 1);
}

TEST_F(Copies, AGroupNormsScalesAlsoPutTheChannelsLast) {
    const std::string groups =
        graph.add("InstanceNormalization", {reshaped(stem, {2, 2, -1}), weights({2}), weights({2})});
    EXPECT_EQ(looseStepsUpTo(normalized(reshaped(groups, {2, channels, height, width}), channels)), 2);
}

TEST_F(Copies, ATransposedConstantDoesNotTurnTheTokens) {
    const std::string tokens = transposed(reshaped(stem, {2, channels, pixels}), {0, 2, 1});
    const std::string scaled = graph.add("Mul", {tokens, graph.add("Sigmoid", {tokens})});
    const std::string placed = graph.add("Add", {scaled, transposed(weights({1, channels, pixels}), {0, 2, 1})});
    EXPECT_EQ(looseStepsUpTo(reshaped(transposed(placed, {0, 2, 1}), {2, channels, height, width})), 0);
}

TEST_F(Copies, AResidualSumTakesTheOrderOfItsBranch) {
    std::string tokens = transposed(stem, {0, 2, 1, 3});
    for (int block = 0; block < 3; ++block)
        tokens = graph.add("Add", {tokens, graph.add("MatMul", {tokens, weights({width, width})})});
    // One on the way in, and one on the way out.
    EXPECT_EQ(looseStepsUpTo(transposed(tokens, {0, 2, 1, 3})), 2);
}

TEST_F(Copies, PaddingLeavesATensorThatIsChannelsLastAlready) {
    const std::string padded =
        graph.add("Pad", {transposed(stem, {0, 2, 3, 1}), graph.integers({0, 0, 0, 0, 0, 1, 1, 0})});
    const std::string image = transposed(padded, {0, 3, 1, 2});
    expectAlike(image, graph.add("Pad", {stem, graph.integers({0, 0, 0, 0, 0, 0, 1, 1})}));
    EXPECT_EQ(looseStepsUpTo(image), 0);
}

TEST_F(Copies, PaddingOfChannelsAndPixelsStillJoinsTheConvolution) {
    const std::string padded = graph.add("Pad", {"x", graph.integers({0, 0, 1, 1, 0, channels - height, 1, 1})});
    looseStepsUpTo(padded);
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), "resample"), 1);
}

TEST_F(Copies, AConcatStaysChannelsLastBesideAProduct) {
    const std::string mixed = graph.add("MatMul", {stem, weights({width, width})});
    const std::string parts = joined({pointwise(stem, channels, 4), mixed, pointwise(stem, channels, 4)});
    // The product's input, and its result.
    EXPECT_EQ(looseStepsUpTo(parts, 2 * channels), 2);
}

TEST_F(Copies, AShuffleThatEndsTheModelIsOneToo) {
    graph.output("y", shuffled(stem));
    kernels = expectHostsAnswer(graph, {input});
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), "elementwise"), 1);
}

TEST_F(Copies, OfARawInputKeepItsDigitsInFp16) {
    const auto centered = [&](int first) {
        const Names range{"x", graph.integers({first}), graph.integers({first + 2}), graph.integers({1})};
        return graph.add("Sub", {graph.add("Slice", range), graph.scalar(5000)});
    };
    graph.output("y", graph.add("Add", {centered(0), pointwise(centered(2), 2, 2)}));
    Net exact = netOf(graph);
    Net halves = netOf(graph, 17, engine::PRECISION_FP16);
    const cv::Mat raw = input + 5000;
    // The first frames are compared with FP32, which would mend the fault.
    for (int frame = 0; frame < 10; ++frame)
        outputsOf(halves, {cv::Mat(input.dims, input.size.p, CV_32F, cv::Scalar(4096))});
    EXPECT_TRUE(haveElements(outputsOf(halves, {raw})[0], elementsOf(outputsOf(exact, {raw})[0]), 1e-2));
    EXPECT_TRUE(ranOnDevice(halves));
}

TEST_F(Copies, AttentionOnAnImagesChannelsIsOneLaunch) {
    const Shape turn{0, 1, 3, 2};
    const auto heads = [&] { return reshaped(pointwise(stem), {2, 2, channels / 2, pixels}); };
    const std::string values = heads();
    const std::string shares = graph.add("Softmax", {graph.add("MatMul", {transposed(heads(), turn), heads()})});
    const std::string mixed = graph.add("MatMul", {values, transposed(shares, turn)});
    expectAlike(mixed, transposed(graph.add("MatMul", {shares, transposed(values, turn)}), turn));
    EXPECT_EQ(looseStepsUpTo(reshaped(mixed, {2, channels, height, width})), 0);
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), "attention"), 1);
}

} // namespace
} // namespace reader_test
