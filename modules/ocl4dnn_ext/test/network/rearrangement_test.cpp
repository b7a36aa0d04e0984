// Layers that pick, move or blend elements.
#include "harness.hpp"

namespace network_test {
namespace {

const Shape image{2, 6, 5, 7};

TEST(Resize, EveryRuleUpAndDown) {
    for (const char* method : {"nearest", "bilinear", "opencv_linear"})
        for (const Parameters& size : std::vector<Parameters>{{{"zoom_factor", 2}},
                                                              {{"zoom_factor_x", 3}, {"zoom_factor_y", 1}},
                                                              {{"height", 13}, {"width", 4}},
                                                              {{"height", 1}, {"width", 7}}}) {
            const Parameters parameters = size.with({{"interpolation", method}});
            expectLayerMatches("Resize", parameters, image);
            expectLayerMatches("Resize", parameters.with({{"align_corners", true}}), image);
            expectLayerMatches("Resize", parameters.with({{"half_pixel_centers", true}}), image);
        }
    expectLayerMatches("Interp", {{"height", 9}, {"width", 16}}, image);
    expectLayerMatches("Resize", {{"interpolation", "bilinear"}, {"height", 2}, {"width", 2999}}, {1, 6, 1, 1300});
}

TEST(Resize, UpsamplingWritesStraightIntoAConcat) {
    NetBuilder builder;
    builder.convolution("fine", builder.input(), 3, 6, {{"kernel_size", 1}});
    builder.convolution("coarse", "fine", 6, 5, {{"kernel_size", 2}, {"stride", 2}});
    builder.add("Resize", "up", {"coarse"}, {{"interpolation", "nearest"}, {"zoom_factor", 2}});
    builder.convolution("mixed", builder.add("Concat", "joined", {"fine", "up"}), 11, 1, {{"kernel_size", 1}});
    Net net = onDevice(builder.build());
    expectFrameMatches(net, builder, {randomTensor({2, 3, 6, 8})});
    EXPECT_EQ(engine::report(net).launches, 4);
    expectMatches(builder, {randomTensor({1, 3, 4, 4})}, Accuracy::Fp16);
}

TEST(Slice, Ranges) {
    expectLayerMatches("Slice", {{"begin", ints({0, 1, 2, 3})}, {"size", ints({1, 4, -1, 2})}}, image);
    expectLayerMatches("Slice", {{"begin", ints({1, 0, 4})}, {"end", ints({2, 3, 5})}}, image);
    expectLayerMatches(
        "Slice", {{"begin", ints({0, 0, 1, 0})}, {"end", ints({2, 6, 5, 6})}, {"steps", ints({1, 3, 2, 2})}}, image);
}

TEST(Slice, PartsFeedOtherLayers) {
    for (const int axis : {0, 1, 2, 3}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
        builder.add("Slice", "parts", {"conv"}, {{"axis", axis}, {"slice_point", ints({1})}});
        builder.convolution("second", outputOf("parts", 1), axis == 1 ? 5 : 6, 6, {{"kernel_size", 3}, {"pad", 1}});
        builder.add("Concat", "swapped", {"second", "parts", outputOf("parts", 1)}, {{"axis", axis}});
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(Slice, EqualPartsAndSplit) {
    for (const char* type : {"Slice", "Split"}) {
        NetBuilder builder;
        builder.add(type, "parts", {builder.convolution("conv", builder.input(), 6, 10, {{"kernel_size", 1}})});
        builder.add("Sigmoid", "gate", {outputOf("parts", 1)});
        builder.add("Eltwise", "gated", {"parts", "gate"}, {{"operation", "prod"}});
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(Crop, ToAnotherLayersSize) {
    for (const Parameters& parameters : std::vector<Parameters>{
             {{"axis", 2}}, {{"axis", 2}, {"offset", 1}}, {{"axis", 1}, {"offset", ints({1, 2, 0})}}}) {
        NetBuilder builder;
        builder.convolution("large", builder.input(), 6, 7, {{"kernel_size", 3}, {"pad", 1}});
        builder.convolution("small", "data", 6, 5, {{"kernel_size", 3}});
        builder.add("Crop", "crop", {"large", "small"}, parameters);
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(Padding, ConstantAndReflected) {
    expectLayerMatches("Padding", {{"paddings", ints({1, 0, 2, 1, 0, 3, 1, 1})}, {"value", -1.5}}, image);
    expectLayerMatches("Padding", {{"paddings", ints({0, 0, 0, 3})}}, image);
    expectLayerMatches("Padding", {{"paddings", ints({1, 2, 0, 1})}, {"input_dims", 3}}, image);
    expectLayerMatches("Padding", {{"paddings", ints({0, 0, 0, 0, 2, 1, 3, 4})}, {"type", "reflect"}}, image);
}

TEST(Padding, FoldsIntoAConvolutionOnlyWhenItIsZeros) {
    for (const double value : {0.0, 1.0}) {
        NetBuilder builder;
        builder.add("Padding", "padded", {builder.input()},
                    {{"paddings", ints({0, 0, 0, 0, 0, 1, 2, 0})}, {"value", value}});
        builder.convolution("conv", "padded", 6, 5, {{"kernel_size", 3}, {"stride", 2}});
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(ShuffleChannel, Groups) {
    for (const int groups : {1, 2, 3, 6})
        expectLayerMatches("ShuffleChannel", {{"group", groups}}, image);
}

TEST(Reorg, Strides) {
    expectLayerMatches("Reorg", {{"reorg_stride", 2}}, {2, 12, 6, 10});
    expectLayerMatches("Reorg", {{"reorg_stride", 3}}, {1, 9, 3, 6});
}

TEST(Concat, CentersSmallerInputs) {
    NetBuilder builder;
    builder.convolution("small", builder.input(), 6, 5, {{"kernel_size", 4}});
    builder.add("Concat", "joined", {"small", "data"}, {{"padding", true}});
    expectMatches(builder, {randomTensor(image)});
}

TEST(MaxUnpool, PutsValuesBack) {
    for (const auto& [size, stride, pad] : {std::tuple{2, 2, 0}, {3, 2, 1}, {3, 1, 0}, {2, 3, 0}}) {
        NetBuilder builder;
        builder.add("Pooling", "pool", {builder.input()},
                    {{"pool", "max"}, {"kernel_size", size}, {"stride", stride}, {"pad", pad}});
        builder.convolution("conv", "pool", 6, 6, {{"kernel_size", 1}});
        const Parameters window{{"pool_k_h", size},        {"pool_k_w", size},  {"pool_stride_h", stride},
                                {"pool_stride_w", stride}, {"pool_pad_h", pad}, {"pool_pad_w", pad}};
        builder.add("MaxUnpool", "unpool", {"conv", outputOf("pool", 1)}, window);
        builder.add("MaxUnpool", "sized", {"conv", outputOf("pool", 1), "data"}, window);
        expectMatches(builder, {randomTensor({1, 6, 8, 11})});
    }
}

} // namespace
} // namespace network_test
