// Layers that move elements. Where OpenCV's rules are intricate, the stock layer is run on coordinates to learn them.
#include "importers.hpp"

#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

Values importReshape(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    Values outputs;
    for (size_t port = 0; port < layer.outputs.size(); ++port)
        outputs.push_back(builder.reshaped(inputs.at(port), layer.outputs[port]));
    return outputs;
}

Values importPermute(const SizedLayer& layer, const Values& inputs, GraphBuilder& /*builder*/) {
    if (!layer.parameters.has("order"))
        return inputs;
    const Shape axes = integersOf(layer.parameters.get("order"));
    Values outputs;
    for (const Value& input : inputs) {
        unsupportedIf(static_cast<int>(axes.size()) != input.rank(), "an order for another number of axes");
        outputs.push_back(GraphBuilder::transposed(input, axes));
    }
    return outputs;
}

Values importSplit(const SizedLayer& layer, const Values& inputs, GraphBuilder& /*builder*/) {
    Values outputs(layer.outputs.size(), inputs[0]);
    return outputs;
}

Value padded(const Value& value, int axis, int before, int size, int border, float fill, GraphBuilder& builder) {
    std::vector<Resample::Tap> taps(size);
    for (int index = 0; index < size; ++index) {
        const int source = borderInterpolate(index - before, value.shape[axis], border);
        taps[index] = {source, source};
    }
    return builder.resampled(value, axis, std::move(taps), fill);
}

Values importConcat(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const int axis = axisOf(layer, "axis", 1);
    const Shape& shape = layer.outputs[0];
    const Shape order = commonOrder(inputs);
    Values parts;
    for (Value part : inputs) {
        unsupportedIf(part.shape.size() != shape.size(), "inputs of different ranks");
        // With `padding`, smaller inputs are centred.
        for (int other = 0; other < part.rank(); ++other)
            if (other != axis)
                part = padded(part, other, (shape[other] - part.shape[other]) / 2, shape[other], BORDER_CONSTANT, 0,
                              builder);
        parts.push_back(builder.ordered(part, order));
    }
    return {builder.add(Concat{parts[0].positionOf(axis)}, parts, shape, order)};
}

Values importPadding(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    const std::map<std::string, int> borders{
        {"constant", BORDER_CONSTANT}, {"reflect", BORDER_REFLECT_101}, {"edge", BORDER_REPLICATE}};
    const auto type = parameters.get<String>("type", "constant");
    unsupportedIf(borders.count(type) == 0, "the type " + type);
    Value value = inputs[0].rank() == 4 ? builder.ordered(inputs[0], channelsLast(4)) : inputs[0];
    Shape amounts = integersOf(parameters.get("paddings"));
    const int coveredAxes = parameters.get<int>("input_dims", -1);
    if (coveredAxes != -1 && coveredAxes != value.rank())
        amounts.insert(amounts.begin(), 2, 0);
    amounts.resize(2 * value.shape.size());
    for (int axis = 0; axis < value.rank(); ++axis)
        value = padded(value, axis, amounts[2 * axis], layer.outputs[0][axis], borders.at(type),
                       parameters.get<float>("value", 0), builder);
    return {value};
}

// Slicing only copies, so it carries each element's index through as that element's bits.
Values importSlice(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Value& input = inputs[0];
    std::vector<float> indices(elementCount(input.shape));
    for (int index = 0; index < static_cast<int>(indices.size()); ++index)
        std::memcpy(&indices[index], &index, sizeof index);
    std::vector<std::vector<float>> slices;
    std::vector<float*> sliceData;
    for (const Shape& shape : layer.outputs)
        sliceData.push_back(slices.emplace_back(elementCount(shape)).data());
    layer.run({indices.data()}, sliceData);

    Values outputs;
    for (size_t port = 0; port < slices.size(); ++port) {
        const Shape& shape = layer.outputs[port];
        unsupportedIf(shape.size() != input.shape.size(), "an output of another rank");
        const auto sourceOf = [&](int element) {
            int index = 0;
            std::memcpy(&index, &slices[port][element], sizeof index);
            return coordinatesOf(index, input.shape);
        };
        const Shape starts = sourceOf(0);
        Shape steps(shape.size(), 1);
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (shape[axis] > 1)
                steps[axis] = sourceOf(denseStrides(shape)[axis])[axis] - starts[axis];
            unsupportedIf(steps[axis] < 1, "a backward step");
        }
        const Select select{identityOrder(shape.size()), permuted(starts, input.order), permuted(steps, input.order)};
        outputs.push_back(builder.add(select, {input}, shape, input.order));
    }
    return outputs;
}

// Resizing a ramp gives each output's position in the input, and resizing its parity gives the fraction more exactly.
std::vector<Resample::Tap> resizeTaps(const SizedLayer& layer, int axis) {
    SizedLayer probe = layer;
    for (std::vector<Shape>* shapes : {&probe.inputs, &probe.outputs}) {
        for (Shape& shape : *shapes) {
            shape[0] = 1;
            shape[1] = 2;
        }
    }
    const Shape& from = probe.inputs[0];
    const Shape& to = probe.outputs[0];
    std::vector<float> ramps(elementCount(from));
    const size_t plane = ramps.size() / 2;
    for (size_t pixel = 0; pixel < plane; ++pixel) {
        const size_t position = axis == 2 ? pixel / from[3] : pixel % from[3];
        ramps[pixel] = static_cast<float>(position);
        ramps[plane + pixel] = static_cast<float>(position % 2);
    }
    std::vector<float> resized(elementCount(to));
    probe.run({ramps.data()}, {resized.data()});

    std::vector<Resample::Tap> taps(to[axis]);
    for (size_t index = 0; index < taps.size(); ++index) {
        const size_t pixel = axis == 2 ? index * to[3] : index;
        const int first = std::clamp(static_cast<int>(resized[pixel]), 0, from[axis] - 1);
        const float parity = resized[resized.size() / 2 + pixel];
        taps[index] = {first, std::min(first + 1, from[axis] - 1), first % 2 == 0 ? parity : 1 - parity};
    }
    return taps;
}

Values importResize(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const auto method = layer.parameters.get<String>("interpolation", "bilinear");
    unsupportedIf(method != "nearest" && method != "bilinear" && method != "opencv_linear", "the method " + method);
    unsupportedIf(inputs[0].rank() != 4, "an input that is no image");
    const Value widened = builder.resampled(inputs[0], 3, resizeTaps(layer, 3));
    return {builder.resampled(widened, 2, resizeTaps(layer, 2))};
}

Values importShuffle(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const int groups = layer.parameters.get<int>("group", 1);
    const int channels = inputs[0].shape.at(1);
    std::vector<Resample::Tap> taps(channels);
    for (int channel = 0; channel < channels; ++channel)
        taps[channel].first = taps[channel].second = channel % groups * (channels / groups) + channel / groups;
    return {builder.resampled(inputs[0], 1, std::move(taps))};
}

Values importReorg(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const int stride = layer.parameters.get<int>("reorg_stride", 2);
    const Shape& shape = inputs[0].shape;
    unsupportedIf(shape.size() != 4 || shape[1] * shape[2] % (stride * stride) != 0, "this input");
    const Value cells =
        builder.reshaped(inputs[0], {shape[0], shape[1] * shape[2] / (stride * stride), stride, shape[3], stride});
    return {builder.reshaped(GraphBuilder::transposed(cells, {0, 2, 4, 1, 3}), layer.outputs[0])};
}

} // namespace

Importers layoutImporters() {
    return {{"Reshape", importReshape}, {"Flatten", importReshape}, {"Permute", importPermute},
            {"Split", importSplit},     {"Concat", importConcat},   {"Padding", importPadding},
            {"Slice", importSlice},     {"Crop", importSlice},      {"Resize", importResize},
            {"Interp", importResize},   {"Reorg", importReorg},     {"ShuffleChannel", importShuffle}};
}

} // namespace cv::ocl4dnn_ext
