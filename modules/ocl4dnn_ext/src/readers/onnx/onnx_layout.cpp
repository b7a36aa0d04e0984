// The operators that move elements by rules which are known when a size is bound.
#include "onnx_operators.hpp"

namespace cv::ocl4dnn_ext::onnx {
namespace {

Tensors importReshape(const Call& call) {
    const Tensor& input = call[0];
    std::vector<double> sizes;
    std::optional<int> bounded;
    for (const Number& size : call.numbers(1)) {
        const auto axis = static_cast<int>(sizes.size());
        const bool copies = size.value == 0 && call.integer("allowzero", 0) == 0;
        require(!copies || axis < input.rank(), "its shape copies an axis that they lack");
        if (size.computed || (copies && input.isBoundedAlong(axis)))
            bounded = axis;
        sizes.push_back(copies ? input.shape[axis] : size.value);
    }
    if (const auto free = std::find(sizes.begin(), sizes.end(), -1); free != sizes.end()) {
        const double others = -std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>());
        *free = others > 0 ? std::floor(input.count() / others) : 0;
        bounded = bounded.value_or(free - sizes.begin());
    }
    unsupportedIf(input.extent ? !bounded : call[1].count() > 0 && !call.builder.isConstant(call[1].value),
                  "a shape that depends on other data");
    return {call.reshaped(input, call.sized(sizes), bounded)};
}

Tensors importFlatten(const Call& call) {
    const Tensor& input = call[0];
    const int axis = call.integer("axis", 1) == input.rank() ? input.rank() : call.axis(1, input.rank());
    const Shape shape{elementCount(input.shape, 0, axis), elementCount(input.shape, axis, input.shape.size())};
    return {call.reshaped(input, shape, input.extent && input.extent->axis >= axis ? 1 : 0)};
}

Tensor withoutAxes(const Call& call, const Tensor& input, const Shape& axes) {
    Shape shape;
    int bounded = 0;
    for (int axis = 0; axis < input.rank(); ++axis) {
        const bool goes = std::count(axes.begin(), axes.end(), axis) != 0;
        require(!goes || input.shape[axis] == 1, "an axis that it drops has another size than 1");
        unsupportedIf(goes && input.isBoundedAlong(axis), "an axis whose size depends on the data");
        bounded = input.isBoundedAlong(axis) ? static_cast<int>(shape.size()) : bounded;
        if (!goes)
            shape.push_back(input.shape[axis]);
    }
    return call.reshaped(input, shape, bounded);
}

Tensor withAxes(const Call& call, const Tensor& input, const std::vector<double>& numbers) {
    unsupportedIf(input.shape.size() + numbers.size() > mostTensorAxes, "more than 8 axes");
    Shape axes = Call::axesOf(numbers, input.rank() + static_cast<int>(numbers.size()));
    std::sort(axes.begin(), axes.end());
    Shape shape = input.shape;
    int bounded = input.extent ? input.extent->axis : 0;
    for (const int axis : axes) {
        shape.insert(shape.begin() + axis, 1);
        bounded += axis <= bounded ? 1 : 0;
    }
    return call.reshaped(input, shape, bounded);
}

Tensors importSqueeze(const Call& call) {
    const Tensor& input = call[0];
    if (const auto given = call.setting("axes", 1))
        return {withoutAxes(call, input, Call::axesOf(*given, input.rank()))};
    unsupportedIf(input.extent.has_value(), "no axes, on an input whose size depends on the data");
    Shape axes;
    for (int axis = 0; axis < input.rank(); ++axis)
        if (input.shape[axis] == 1)
            axes.push_back(axis);
    return {withoutAxes(call, input, axes)};
}

Tensors importTranspose(const Call& call) {
    Shape reversed = identityOrder(call[0].rank());
    std::reverse(reversed.begin(), reversed.end());
    const Shape axes = Call::axesOf(sizesOf(call.integers("perm", reversed)), call[0].rank());
    require(axes.size() == reversed.size(), "its perm is for another number of axes");
    return {call.transposed(call[0], axes)};
}

// Parts of which only some elements are in use close ranks.
Tensor compacted(const Call& call, const Tensors& parts, const Tensor& whole, int axis) {
    std::string key = "compacted";
    for (const Tensor& part : parts)
        key += " " + toText({part.extent ? part.extent->length.tensor : -1, part.shape[axis]});
    const Values found = call.shared(key, [&] {
        Numbers lengths;
        std::vector<double> owners;
        std::vector<double> places;
        for (const Tensor& part : parts) {
            for (int place = 0; place < part.shape[axis]; ++place) {
                owners.push_back(static_cast<double>(lengths.size()));
                places.push_back(place);
            }
            lengths.push_back(
                {1.0 * part.shape[axis], part.extent ? std::optional(part.extent->length) : std::nullopt});
        }
        const Shape all{whole.shape[axis]};
        const Value own = taken(call.fromNumbers({static_cast<int>(parts.size())}, Type::Int64, lengths).value, 0,
                                call.constant(all, Type::Int64, owners).value, call.builder);
        const Tensor positions =
            nonZeroPositions(call, call.combined(apply(Function::Less, {x(), x(1)}),
                                                 {call.constant(all, Type::Int64, places), tensorOf(own)}));
        return Values{positions.value, positions.extent.value().length};
    });
    return tensorOf(taken(whole.value, axis, found[0], call.builder), whole.type, Extent{axis, found[1]});
}

// The slice of one axis, as Python takes it.
Tensor sliceOf(const Call& call, Tensor input, int axis, double start, const Number& end, double step) {
    const double size = input.shape[axis];
    require(std::abs(step) >= 1 && !std::isnan(start + end.value), "its step is zero");
    const auto place = [&](double number, double least) {
        return std::clamp(number < 0 ? number + size : number, least, std::max(step > 0 ? size : size - 1, least));
    };
    const double first = place(start, 0);
    const double count = size == 0 ? 0 : std::max(std::ceil((place(end.value, step > 0 ? 0 : -1) - first) / step), 0.0);
    const bool isCut = end.computed || (input.isBoundedAlong(axis) && count < size);
    if (isCut || input.isBoundedAlong(axis)) {
        unsupportedIf(step != 1 || start < 0 || end.value < 0 || (input.extent && input.extent->axis != axis),
                      "a step, or a place from the end, along an axis whose size depends on the data");
        input.numbers.reset();
    }
    if (isCut) {
        const Value length = input.extent ? input.extent->length : call.valueOf({size});
        const std::string key = format("slice %d %d %g %g", input.extent ? length.tensor : -1,
                                       end.computed ? end.computed->tensor : -1, first, count);
        const Expression used = apply(Function::Minimum, {x(), x(1)}) - static_cast<float>(first);
        const auto compute = [&] {
            return Values{
                call.builder.elementwise(apply(Function::Maximum, {used, 0.0F}), {length, call.valueOf(end)})};
        };
        input.extent = {axis, call.shared(key, compute)[0]};
    }
    return call.sliced(std::move(input), axis, static_cast<int>(first), static_cast<int>(count),
                       static_cast<int>(std::clamp(step, -size - 1, size + 1)));
}

Tensors importSlice(const Call& call) {
    Tensor result = call[0];
    const std::vector<double> starts = call.setting("starts", 1).value_or(std::vector<double>());
    Numbers ends;
    if (call.hasAttribute("ends"))
        for (const double end : call.node.attributes.at("ends").numbers)
            ends.push_back({end});
    else
        ends = call.numbers(2);
    const Shape axes =
        Call::axesOf(call.setting("axes", 3).value_or(sizesOf(identityOrder(starts.size()))), result.rank());
    const std::vector<double> steps = call.setting("steps", 4).value_or(std::vector<double>(starts.size(), 1));
    require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
            "its starts, ends, axes and steps differ in number");
    for (size_t index = 0; index < axes.size(); ++index)
        result = sliceOf(call, std::move(result), axes[index], starts[index], ends[index], steps[index]);
    return {result};
}

// As many as it takes, of which the last may be smaller.
std::vector<double> partsOf(double size, double each) {
    unsupportedIf(!(each >= 1) || size / each > 1 << 16, "so many parts");
    std::vector<double> sizes;
    for (double left = size; left > 0; left -= sizes.back())
        sizes.push_back(std::min(std::floor(each), left));
    return sizes;
}

Tensors splitInto(const Call& call, int axis, const std::vector<double>& sizes) {
    const Tensor& input = call[0];
    unsupportedIf(input.isBoundedAlong(axis), "an axis whose size depends on the data");
    Tensors parts;
    int start = 0;
    for (const double size : sizes) {
        require(size >= 0 && size <= input.shape[axis] - start, "its parts do not add up to them");
        parts.push_back(call.sliced(input, axis, start, static_cast<int>(size)));
        start += static_cast<int>(size);
    }
    require(start == input.shape[axis], "its parts do not add up to them");
    return parts;
}

Tensors importSplit(const Call& call) {
    const int axis = call.axis(0, call[0].rank());
    const double size = call[0].shape[axis];
    std::optional<std::vector<double>> sizes = call.setting("split", 1);
    if (!sizes) {
        sizes = partsOf(size, std::max(std::ceil(size / static_cast<double>(call.node.outputs.size())), 1.0));
        sizes->resize(call.node.outputs.size());
    }
    return splitInto(call, axis, *sizes);
}

Tensor sequenceOf(const Call& call, Tensors items) {
    Tensor sequence = call.empty({0}, Type::Float);
    for (Tensor& item : items)
        item = call.folded(std::move(item));
    sequence.items = std::make_shared<const Tensors>(std::move(items));
    return sequence;
}

const Tensors& itemsOf(const Call& call) {
    require(call[0].items != nullptr, "it takes a sequence");
    return *call[0].items;
}

Tensors importSplitToSequence(const Call& call) {
    require(!call[0].items, "it takes a tensor");
    const int axis = call.axis(0, call[0].rank());
    const bool isList = call.has(1) && call[1].rank() > 0;
    Tensors parts = splitInto(
        call, axis, isList ? call.constants(1) : partsOf(call[0].shape[axis], call.has(1) ? call.constants(1)[0] : 1));
    for (Tensor& part : parts)
        if (!call.has(1) && call.integer("keepdims", 1) == 0)
            part = withoutAxes(call, part, {axis});
    return {sequenceOf(call, std::move(parts))};
}

Tensors importConcatFromSequence(const Call& call) {
    Tensors parts = itemsOf(call);
    require(!parts.empty(), "its sequence is empty");
    for (Tensor& part : parts)
        if (call.integer("new_axis", 0) != 0)
            part = withAxes(call, part, {1.0 * call.integer("axis", 0)});
    return {concatenated(call, parts, call.axis(0, parts[0].rank()))};
}

Tensors importPad(const Call& call) {
    const std::map<std::string, int> borders{{"constant", BORDER_CONSTANT},
                                             {"reflect", BORDER_REFLECT_101},
                                             {"edge", BORDER_REPLICATE},
                                             {"wrap", BORDER_WRAP}};
    const std::string mode = call.text("mode", "constant");
    unsupportedIf(borders.count(mode) == 0, "the mode " + mode);
    Tensor result = call[0];
    const std::vector<double> amounts = call.setting("pads", 1).value_or(std::vector<double>());
    const Shape axes = call.has(3) ? Call::axesOf(call.constants(3), result.rank()) : identityOrder(result.rank());
    require(amounts.size() == 2 * axes.size(), "it needs two pads for each axis");
    const auto fill = static_cast<float>(call.setting("value", 2).value_or(std::vector<double>{0}).at(0));
    std::vector<bool> isPadded(result.rank());
    for (size_t index = 0; index < amounts.size(); ++index)
        if (amounts[index] != 0)
            isPadded[axes[index % axes.size()]] = true;
    // Convolutions fold the padding of an image that already lies as they read it. A model that has the channels last
    // itself pads axes 1 and 2.
    if (result.rank() == 4 && (isPadded[3] || (isPadded[2] && !isPadded[1])))
        result.value = call.builder.ordered(result.value, channelsLast(4));
    for (size_t index = 0; index < axes.size(); ++index) {
        std::vector<double> sizes = sizesOf(result.shape);
        sizes[axes[index]] += amounts[index] + amounts[index + axes.size()];
        const Shape shape = call.sized(sizes);
        unsupportedIf(elementCount(shape) == 0 || !(std::abs(amounts[index]) <= 1 << 16), "such pads");
        // Negative pads crop first, so that the other end reflects or wraps what is left.
        const int axis = axes[index];
        const auto before = static_cast<int>(amounts[index]);
        Shape starts(shape.size(), 0);
        Shape kept = result.shape;
        starts[axis] = std::max(-before, 0);
        kept[axis] = std::min(kept[axis] - starts[axis], shape[axis] - std::max(before, 0));
        const bool crops = mode != "constant" && kept[axis] > 0;
        const Value source =
            crops ? call.builder.sliced(result.value, starts, Shape(shape.size(), 1), kept) : result.value;
        result = tensorOf(padded(source, axis, crops ? std::max(before, 0) : before, shape[axis], borders.at(mode),
                                 fill, call.builder),
                          result.type);
    }
    return {result};
}

Tensors importTile(const Call& call) {
    std::vector<double> sizes = call.constants(1);
    require(sizes.size() == call[0].shape.size(), "it needs a count for each axis");
    std::transform(sizes.begin(), sizes.end(), call[0].shape.begin(), sizes.begin(), std::multiplies<>());
    const Shape shape = call.sized(sizes);
    if (elementCount(shape) == 0 || shape.empty())
        return {shape.empty() ? call[0] : call.empty(shape, call[0].type)};
    return {tensorOf(tiled(call[0].value, shape, call.builder), call[0].type)};
}

Tensors importDepthToSpace(const Call& call) {
    return {tensorOf(
        depthToSpace(call[0].value, call.integer("blocksize", 0), call.text("mode", "DCR") == "DCR", call.builder),
        call[0].type)};
}

Tensors importSpaceToDepth(const Call& call) {
    return {tensorOf(spaceToDepth(call[0].value, call.integer("blocksize", 0), call.builder), call[0].type)};
}

} // namespace

Tensor concatenated(const Call& call, Tensors parts, int axis) {
    const Type type = parts[0].type;
    const auto isEmpty = [](const Tensor& part) { return part.count() == 0; };
    // PyTorch joins an empty vector to anything.
    if (!std::all_of(parts.begin(), parts.end(), isEmpty))
        parts.erase(std::remove_if(parts.begin(), parts.end(), isEmpty), parts.end());
    axis = Call::axisOf(axis, parts[0].rank());
    std::vector<double> sizes = sizesOf(parts[0].shape);
    sizes[axis] = 0;
    Values values;
    std::optional<Numbers> numbers = sizes.size() == 1 ? std::optional(Numbers()) : std::nullopt;
    for (const Tensor& part : parts) {
        Shape others = parts[0].shape;
        others[axis] = axis < part.rank() ? part.shape[axis] : -1;
        require(others == part.shape, "they differ along another axis than " + std::to_string(axis));
        sizes[axis] += others[axis];
        values.push_back(part.value);
        if (numbers && part.numbers && sizes[axis] <= mostExactNumbers)
            numbers->insert(numbers->end(), part.numbers->begin(), part.numbers->end());
        else
            numbers.reset();
    }
    const Shape shape = call.sized(sizes);
    if (elementCount(shape) == 0 || numbers)
        return numbers ? call.fromNumbers(shape, type, *numbers) : call.empty(shape, type);
    Tensor whole = tensorOf(call.builder.concatenated(values, axis), type, parts[0].extent);
    const auto closesRanks = [axis](const Tensor& part) { return part.isBoundedAlong(axis); };
    const bool compacts = parts.size() > 1 && std::any_of(parts.begin(), parts.end(), closesRanks);
    for (const Tensor& part : parts) {
        const bool matches = whole.extent ? part.isBoundedAlong(whole.extent->axis) &&
                                                part.extent->length.tensor == whole.extent->length.tensor
                                          : !part.extent;
        unsupportedIf(compacts ? part.extent && !closesRanks(part) : !matches,
                      "inputs whose sizes depend on different data");
    }
    return compacts ? compacted(call, parts, whole, axis) : whole;
}

Operators layoutOperators() {
    return {
        {"Concat",
         {[](const Call& call) { return Tensors{concatenated(call, call.inputs(), call.integer("axis", 1))}; },
          "axis",
          {},
          true}},
        {"ConcatFromSequence", {importConcatFromSequence, "axis new_axis", {}, true}},
        {"DepthToSpace", {importDepthToSpace, "blocksize mode"}},
        {"Flatten", {importFlatten, "axis", {}, true}},
        {"Pad", {importPad, "mode pads value", {1, 2, 3}}},
        {"Reshape", {importReshape, "allowzero", {1}, true}},
        {"SequenceAt",
         {[](const Call& call) {
              return Tensors{
                  itemsOf(call)[Call::axisOf(call.constants(1).at(0), static_cast<int>(itemsOf(call).size()))]};
          },
          "",
          {1},
          true}},
        {"SequenceConstruct",
         {[](const Call& call) { return Tensors{sequenceOf(call, call.inputs())}; }, "", {}, true}},
        {"Slice", {importSlice, "starts ends axes", {1, 2, 3, 4}, true}},
        {"SpaceToDepth", {importSpaceToDepth, "blocksize"}},
        {"Split", {importSplit, "axis split num_outputs", {1}, true}},
        {"SplitToSequence", {importSplitToSequence, "axis keepdims", {1}, true}},
        {"Squeeze", {importSqueeze, "axes", {1}, true}},
        {"Tile", {importTile, "", {1}}},
        {"Transpose", {importTranspose, "perm", {}, true}},
        {"Unsqueeze",
         {[](const Call& call) {
              return Tensors{withAxes(call, call[0], call.setting("axes", 1).value_or(std::vector<double>()))};
          },
          "axes",
          {1},
          true}},
    };
}

} // namespace cv::ocl4dnn_ext::onnx
