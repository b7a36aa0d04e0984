// Inner products, matrix products, deconvolutions, and weights that come from a Const.
#include "harness.hpp"

namespace network_test {
namespace {

TEST(InnerProduct, OnEveryAxisAndLayout) {
    const Shape shape{2, 6, 5, 7};
    for (const auto& [axis, depth] : {std::pair{1, 210}, {2, 35}, {3, 7}, {-1, 7}}) {
        const Blobs blobs{randomTensor({9, depth}, 1), randomTensor({1, 9}, 2)};
        expectLayerMatches("InnerProduct", {{"num_output", 9}, {"axis", axis}}, shape, blobs);
        expectLayerMatches("InnerProduct", {{"num_output", 9}, {"axis", axis}, {"bias_term", false}}, shape,
                           {blobs[0]});
    }
}

TEST(InnerProduct, FusesItsActivation) {
    NetBuilder builder;
    builder.add("ReLU", "relu", {builder.innerProduct("hidden", builder.input(), 37, 21)});
    builder.innerProduct("scores", "relu", 21, 5);
    Net net = onDevice(builder.build());
    expectFrameMatches(net, builder, {randomTensor({3, 37})});
    EXPECT_EQ(engine::report(net).launches, 2);
    expectFrameMatches(net, builder, {randomTensor({1, 37})}, {"hidden", "relu", "scores"});
}

TEST(InnerProduct, OfTwoTensors) {
    NetBuilder builder;
    builder.add("InnerProduct", "product", {builder.input("left"), builder.input("right")}, {{"bias_term", false}});
    for (const auto& [left, right] : std::vector<std::pair<Shape, Shape>>{
             {{5, 19}, {19, 1}}, {{3, 1, 40}, {3, 40, 33}}, {{2, 3, 4, 9, 5}, {2, 3, 4, 5, 11}}})
        expectMatches(builder, {randomTensor(left, 1), randomTensor(right, 2)});
}

TEST(InnerProduct, AsAttention) {
    NetBuilder builder;
    builder.input();
    for (const std::string name : {"query", "key", "value"})
        builder.add("Reshape", name, {builder.convolution(name + "_conv", "data", 6, 10, {{"kernel_size", 1}})},
                    {{"dim", ints({0, 2, 5, -1})}});
    builder.add("Permute", "rows", {"query"}, {{"order", ints({0, 1, 3, 2})}});
    builder.add("InnerProduct", "affinity", {"rows", "key"}, {{"bias_term", false}});
    builder.add("Softmax", "weights", {"affinity"}, {{"axis", 2}});
    builder.add("InnerProduct", "attended", {"value", "weights"}, {{"bias_term", false}});
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16})
        expectMatches(builder, {randomTensor({2, 6, 5, 7})}, accuracy);
}

TEST(InnerProduct, ConstantOnEitherSide) {
    for (const Names& operands : {Names{"data", "constant"}, Names{"constant", "data"}}) {
        NetBuilder builder;
        builder.input();
        builder.add("Const", "constant", {}, {}, {randomTensor({7, 7}, 2)});
        builder.add("InnerProduct", "product", operands, {{"bias_term", false}});
        expectMatches(builder, {randomTensor({7, 7})});
    }
}

TEST(Convolution, WeightsFromAConst) {
    for (const Names& inputs : {Names{"data", "weights"}, Names{"data", "weights", "bias"}}) {
        NetBuilder builder;
        builder.input();
        builder.add("Const", "weights", {}, {}, {randomTensor({10, 6, 3, 3}, 2)});
        builder.add("Const", "bias", {}, {}, {randomTensor({10, 1}, 3)});
        builder.add("Convolution", "conv", inputs, {{"kernel_size", 3}, {"pad_mode", "SAME"}, {"num_output", 10}});
        expectMatches(builder, {randomTensor({2, 6, 5, 7})});
    }
}

NetBuilder deconvolution(int channels, int columns, const Parameters& parameters) {
    const int side = parameters.get<int>("kernel_size", 1);
    const Shape filters{channels, columns / parameters.get<int>("group", 1), parameters.get<int>("kernel_h", side),
                        parameters.get<int>("kernel_w", side)};
    NetBuilder builder;
    builder.add("Deconvolution", "deconv", {builder.input()}, parameters.with({{"num_output", columns}}),
                {builder.normal(filters, 0.3), builder.normal({1, columns}, 0.3)});
    return builder;
}

TEST(Deconvolution, Windows) {
    for (const auto& [size, stride, pad] : {std::tuple{1, 1, 0},
                                            {3, 1, 1},
                                            {3, 1, 0},
                                            {2, 2, 0},
                                            {3, 2, 1},
                                            {4, 2, 1},
                                            {2, 3, 0},
                                            {1, 2, 0},
                                            {5, 3, 4},
                                            {2, 2, 3},
                                            {16, 8, 4}})
        expectMatches(deconvolution(5, 3, {{"kernel_size", size}, {"stride", stride}, {"pad", pad}}),
                      {randomTensor({2, 5, 6, 7})});
    for (const Parameters& parameters : std::vector<Parameters>{
             {{"kernel_size", 3}, {"stride", 2}, {"pad", 1}, {"adj_h", 1}, {"adj_w", 0}},
             {{"kernel_size", 3}, {"stride", 3}, {"adj_h", 2}, {"adj_w", 1}},
             {{"kernel_size", 3}, {"stride", 2}, {"pad_mode", "SAME"}, {"adj_h", 1}, {"adj_w", 1}},
             {{"kernel_size", 4}, {"stride", 2}, {"pad_mode", "VALID"}},
             {{"kernel_h", 2}, {"kernel_w", 5}, {"stride_h", 1}, {"stride_w", 3}, {"pad_h", 0}, {"pad_w", 2}}})
        expectMatches(deconvolution(5, 3, parameters), {randomTensor({2, 5, 4, 3})});
}

TEST(Deconvolution, GroupsAndWhatFollows) {
    for (const int groups : {1, 2, 10}) {
        NetBuilder builder = deconvolution(10, 10, {{"kernel_size", 4}, {"stride", 2}, {"pad", 1}, {"group", groups}});
        builder.add("ReLU", "relu", {builder.batchNorm("bn", "deconv", 10)});
        builder.add("Concat", "joined", {"relu", "deconv"});
        builder.convolution("conv", "joined", 20, 7, {{"kernel_size", 3}});
        expectMatches(builder, {randomTensor({2, 10, 3, 5})}, groups == 2 ? Accuracy::Fp16 : Accuracy::Fp32);
    }
}

} // namespace
} // namespace network_test
