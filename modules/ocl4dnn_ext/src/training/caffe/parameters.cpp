#include "parameters.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::training {
namespace {

// In floats. Wide loads need no more.
constexpr int alignment = 16;

Mat drawn(const Shape& shape, RNG& generator, int distribution, double first, double second) {
    Mat blob(shape, CV_32F);
    generator.fill(blob, distribution, first, second);
    return blob;
}

Mat bilinear(const Shape& shape) {
    require(shape.size() == 4, "the filler 'bilinear' needs a filter with two spatial axes");
    const auto tap = [](int index, int size) {
        const int factor = (size + 1) / 2;
        return static_cast<float>(1 - std::abs(index - (size - 1) / 2.0) / factor);
    };
    Mat blob(shape, CV_32F);
    for (int index = 0; index < elementCount(shape); ++index)
        blob.ptr<float>()[index] = tap(index % shape[3], shape[3]) * tap(index / shape[3] % shape[2], shape[2]);
    return blob;
}

// Calls visit(place in Caffe's order, place in the state's).
template <typename Visit>
void forEachElement(const Parameter& parameter, const Visit& visit) {
    const bool isFilter = parameter.shape.size() == 4;
    const int channels = isFilter ? parameter.shape[1] : 1;
    const int taps = isFilter ? parameter.shape[2] * parameter.shape[3] : 1;
    for (int first = 0; first < parameter.count(); first += channels * taps)
        for (int index = 0; index < channels * taps; ++index)
            visit(first + index, parameter.offset + first + index % taps * channels + index / taps);
}

} // namespace

Filling fillingWith(float value) {
    return [value](const Shape& shape, RNG&) { return Mat(shape, CV_32F, Scalar(value)); };
}

Filling fillingBy(const Message& filler) {
    const std::string type(filler.text("type"));
    unsupportedIf(filler.number("sparse") >= 0, "a sparse filler");
    if (type == "constant")
        return fillingWith(floatIn(filler, "value"));
    unsupportedIf(type != "gaussian" && type != "uniform" && type != "xavier" && type != "msra" && type != "bilinear",
                  "the filler '" + type + "'");
    return [filler, type](const Shape& shape, RNG& generator) {
        const double count = elementCount(shape);
        const double fanIn = count / shape[0];
        const double fanOut = shape.size() > 1 ? count / shape[1] : count;
        const std::string_view norm = filler.text("variance_norm");
        const double fan = norm == "FAN_IN" ? fanIn : norm == "FAN_OUT" ? fanOut : (fanIn + fanOut) / 2;
        if (type == "gaussian")
            return drawn(shape, generator, RNG::NORMAL, filler.number("mean"), filler.number("std"));
        if (type == "uniform")
            return drawn(shape, generator, RNG::UNIFORM, filler.number("min"), filler.number("max"));
        if (type == "xavier")
            return drawn(shape, generator, RNG::UNIFORM, -std::sqrt(3 / fan), std::sqrt(3 / fan));
        return type == "msra" ? drawn(shape, generator, RNG::NORMAL, 0, std::sqrt(2 / fan)) : bilinear(shape);
    };
}

void Parameter::store(const Mat& blob, float* part) const {
    forEachElement(*this, [&, values = blob.ptr<float>()](int caffe, int own) { part[own] = values[caffe]; });
}

Mat Parameter::load(const float* part) const {
    Mat blob(shape, CV_32F);
    forEachElement(*this, [&, values = blob.ptr<float>()](int caffe, int own) { values[caffe] = part[own]; });
    return blob;
}

size_t Parameters::find(const caffe::Layer& layer, size_t index, const Parameter& wanted) {
    const bool isOpen = stateCount_ == 0;
    auto owner =
        std::find_if(owners_.begin(), owners_.end(), [&](const Owner& each) { return each.layer == layer.name; });
    if (owner == owners_.end())
        owner = owners_.insert(owner, {layer.name, layer.type, {}});
    if (index == owner->blobs.size()) {
        const auto isShared = [&](const Parameter& each) {
            return !each.sharedName.empty() && each.sharedName == wanted.sharedName;
        };
        owner->blobs.push_back(std::find_if(all_.begin(), all_.end(), isShared) - all_.begin());
        if (owner->blobs.back() == all_.size()) {
            require(isOpen, "it has weights, but the training phase has no layer of its name");
            all_.push_back(wanted);
        }
    }
    const size_t place = owner->blobs.at(index);
    require(all_[place].shape == wanted.shape,
            "it needs " + toText(wanted.shape) + " weights, but shares " + toText(all_[place].shape));
    return place;
}

void Parameters::arrange(int histories) {
    histories_ = histories;
    lying_.resize(all_.size());
    std::iota(lying_.begin(), lying_.end(), 0);
    // Odd sizes come last, so that they push no other out of line.
    const auto rankOf = [&](size_t place) {
        return std::pair(!all_[place].isLearnt(), -std::gcd(all_[place].count(), alignment));
    };
    std::stable_sort(lying_.begin(), lying_.end(), [&](size_t a, size_t b) { return rankOf(a) < rankOf(b); });
    std::int64_t count = 0;
    for (const bool isLearnt : {true, false}) {
        for (const size_t place : lying_)
            if (all_[place].isLearnt() == isLearnt)
                all_[place].offset = static_cast<int>(std::exchange(count, count + all_[place].count()));
        if (isLearnt) {
            count = divideRoundingUp<std::int64_t>(count, alignment) * alignment;
            learntCount_ = static_cast<int>(count);
            count *= 1 + histories;
        }
    }
    require(count > 0 && learntCount_ != 0, "the network has no weights to learn");
    require(count < 1 << 29, "the network's weights and the solver's histories pass 2 GiB");
    stateCount_ = static_cast<int>(count);
}

std::vector<float> Parameters::initialState(std::uint64_t seed) const {
    std::vector<float> state(stateCount_);
    for (size_t place = 0; place < all_.size(); ++place) {
        RNG generator = generatorFor(seed, Draw::Weights, place);
        all_[place].store(all_[place].fill(all_[place].shape, generator), state.data());
    }
    return state;
}

} // namespace cv::ocl4dnn_ext::training
