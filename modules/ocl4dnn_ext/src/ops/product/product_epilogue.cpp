#include "product_epilogue.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

PixelLayout pixelLayoutOf(const Operand& image) {
    const Shape strides = broadcastStrides(image.shape, image.strides);
    return {image.offset, strides[0], strides[image.shape[2] > 1 ? 2 : 1]};
}

std::vector<StridedTensor> sidesOf(const Product& product) {
    std::vector<StridedTensor> sides;
    for (const Operand& side : product.sides) {
        const PixelLayout pixels = pixelLayoutOf(side);
        const int columnStride = side.shape[3] > 1 ? side.strides[3] : 0;
        sides.push_back({{side.offset, {columnStride, pixels.pixelStride, pixels.imageStride}}, side.type});
    }
    return sides;
}

// All rectifiers take one form, so that layers with and without a ReLU share a program, and can share a launch.
Expression expressionOf(const Products& products, size_t number) {
    const std::optional<Rectifier> rectifier = products[number].epilogue.asRectifier();
    if (!rectifier)
        return products[number].epilogue;
    const auto clips = [](const Product& each) { return each.epilogue.asRectifier().value().clips(); };
    return Expression::spelledOut(*rectifier, std::any_of(products.begin(), products.end(), clips));
}

} // namespace

bool fitsProductEpilogue(const Shape& side, const Shape& output) {
    return (side[1] == output[1] && side[2] == output[2]) || side[1] * side[2] == 1;
}

bool writesVectors(const Products& products, int width) {
    return std::all_of(products.begin(), products.end(), [width](const Product& product) {
        return product.outputs[0].holdsVectors(width) && product.outputs.back().holdsVectors(width);
    });
}

// Intel's compiler will not unroll a long epilogue, and the loop that remains indexes a copy of the sums.
int epilogueRegisters(const Products& products, int sums) {
    constexpr int mostIndexedInPlace = 16;
    const std::vector<Expression::Step>& steps = products[0].epilogue.steps();
    const auto isShort = [](const Expression::Step& step) {
        return step.function == Function::Add || step.function == Function::LeakyRelu ||
               step.function == Function::Clip;
    };
    const bool isLong = !std::all_of(steps.begin(), steps.end(), isShort) || !writesVectors(products, 4);
    return isLong && sums > mostIndexedInPlace ? sums : 0;
}

Defines epilogueDefines(const Products& products, int vector, bool vectorsSpanGroups) {
    const Product& first = products[0];
    const auto staysInGroups = [&](const Product& each) { return each.groups == 1 || each.columns % vector == 0; };
    const bool hasWholeVectors = writesVectors(products, vector) &&
                                 (vectorsSpanGroups || std::all_of(products.begin(), products.end(), staysInGroups));
    std::vector<SideAccess> accesses;
    for (const StridedTensor& side : sidesOf(first))
        accesses.push_back({side.type, side.accessBy(vector)});
    for (const Product& product : products) {
        const std::vector<StridedTensor> sides = sidesOf(product);
        for (size_t side = 0; side < sides.size(); ++side)
            if (Access& access = accesses[side].access;
                sides[side].accessBy(vector) != access || (access == ADJACENT && !hasWholeVectors))
                access = SCATTERED;
    }
    const auto hasTwoOutputs = [](const Product& each) { return each.outputs.size() > 1; };
    return Defines{{"TWO_OUTPUTS", std::any_of(products.begin(), products.end(), hasTwoOutputs)},
                   {"OUTPUT_HALF", first.outputs[0].isHalf()},
                   {"SECOND_HALF", first.outputs.back().isHalf()},
                   {"WHOLE_VECTORS", hasWholeVectors},
                   {"POOLED", first.pooling.has_value()}}
        .add(expressionDefines(expressionOf(products, 0), accesses, 3));
}

Epilogue epilogueOf(const Products& products, size_t number, int biasOffset) {
    const Product& product = products[number];
    const Rectifier activation = product.pooling ? product.pooling->activation : Rectifier();
    return {pixelLayoutOf(product.outputs[0]),
            pixelLayoutOf(product.outputs.back()),
            product.outputs[0].shape[3],
            biasOffset,
            1,
            argumentsOf(expressionOf(products, number), sidesOf(product)),
            {activation.slope, activation.low, activation.high}};
}

CodePaths pathsOfEpilogue(const Product& product) {
    CodePaths paths{{"second output", product.outputs.size() > 1},
                    {"odd pooled height", product.pooling && product.pooling->hasOddHeight},
                    {"odd pooled width", product.pooling && product.pooling->hasOddWidth}};
    for (size_t side = 0; side < product.sides.size(); ++side)
        for (size_t axis = 0; axis < 3; ++axis)
            paths.add({{"side " + toText({static_cast<int>(side), static_cast<int>(axis)}),
                        product.sides[side].shape[axis] > 1}});
    return paths;
}

// A vector that starts at the last column reads on from there.
int paddedBiasCount(size_t columns) {
    constexpr int widestVector = 16;
    return roundUp(static_cast<int>(columns), widestVector) + widestVector;
}

DeviceData biasesOf(const Products& products) {
    std::vector<float> values;
    for (const Product& product : products) {
        const size_t end = values.size() + paddedBiasCount(product.bias.size());
        values.insert(values.end(), product.bias.begin(), product.bias.end());
        values.resize(end);
    }
    return dataOf(Weights(std::move(values)));
}

} // namespace cv::ocl4dnn_ext
