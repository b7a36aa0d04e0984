#include "data_layer.hpp"

#include "common/crew.hpp"
#include "common/error.hpp"
#include "readers/caffe/caffe_weights.hpp"

namespace cv::ocl4dnn_ext::training {
namespace {

std::string sizeText(Size size, int channels) {
    return format("%dx%d with %d channels", size.width, size.height, channels);
}

} // namespace

DataLayer::DataLayer(const Message& layer, bool isTraining, const PictureDecoder& decode, std::uint64_t seed)
    : transform_(layer.child("transform_param")), isTraining_(isTraining), seed_(seed),
      crop_(integerIn(transform_, "crop_size")), mirrors_(flagIn(transform_, "mirror")),
      scale_(floatIn(transform_, "scale")), hasMeanFile_(transform_.has("mean_file")) {
    const std::string name(layer.text("name"));
    const bool isList = layer.text("type") == "ImageData";
    const int batch = integerIn(layer.child(isList ? "image_data_param" : "data_param"), "batch_size");
    require(batch > 0 && crop_ >= 0, "layer '" + name + "' needs a positive batch_size, and no negative crop_size");
    require(!transform_.has("resize_param"), "layer '" + name + "' has a resize_param, which training lacks");
    require(!hasMeanFile_ || !transform_.has("mean_value"),
            "layer '" + name + "' has both a mean_file and a mean_value");
    examples_ = isList ? openPictureList(layer, decode, seed) : openDatabase(layer, decode);
    const Mat first = examples_->at(0)().pixels;
    shape_ = {batch, first.channels(), crop_ > 0 ? crop_ : first.rows, crop_ > 0 ? crop_ : first.cols};
    requireRoom({shape_.begin(), shape_.end()}, name, size_t{2} << 30);
    const int means = transform_.count("mean_value");
    require(means <= 1 || means == shape_[1], "layer '" + name + "' needs one mean_value, or one for each channel");
    readMean(shape_[1]);
}

void DataLayer::readMean(int channels) {
    if (!hasMeanFile_) {
        const int means = transform_.count("mean_value");
        Mat pixel = Mat::zeros(1, channels, CV_32F);
        for (int channel = 0; channel < channels && means > 0; ++channel)
            pixel.at<float>(channel) = static_cast<float>(transform_.number("mean_value", channel % means));
        mean_ = repeat(pixel.reshape(channels), shape_[2], shape_[3]);
        return;
    }
    const LoadedFile loaded(transform_.text("mean_file"));
    const ModelFile file = loaded.view();
    const std::optional<Message> blob = Message::fromBytes("caffe.Blob", file.bytes);
    if (!blob)
        fail(describeDamage(file, "mean picture"));
    const Mat planes = caffe::matOf(*blob, file.name);
    const int rank = planes.dims;
    const Size size(planes.size[rank - 1], planes.size[rank - 2]);
    require(planes.total() == static_cast<size_t>(size.area()) * channels,
            file.name + " is no mean picture with " + std::to_string(channels) + " channels");
    mean_ = interleaved(planes.data, CV_32F, channels, size);
}

void DataLayer::requireLabel(const Example& example) const {
    for (const LabelRange& range : ranges_)
        if ((example.label < 0 || example.label >= range.classes) && example.label != range.ignored)
            fail(format("%s has the label %d, but layer '%s' has the classes 0 to %d", example.name.c_str(),
                        example.label, range.layer.c_str(), range.classes - 1));
}

void DataLayer::transform(const Example& example, std::uint64_t position, float* destination) const {
    const Mat& pixels = example.pixels;
    const Size size(shape_[3], shape_[2]);
    const Size spare = pixels.size() - size;
    const auto refuse = [&](const std::string& need) {
        fail(example.name + " is " + sizeText(pixels.size(), pixels.channels()) + ", but " + need);
    };
    if (pixels.channels() != shape_[1] || (crop_ == 0 && spare != Size()))
        refuse("the first is " + sizeText(size, shape_[1]) + ". Resize them, as new_width and new_height do");
    if (std::min(spare.width, spare.height) < 0)
        refuse("the crop_size is " + std::to_string(crop_));
    if (hasMeanFile_ && mean_.size() != pixels.size())
        refuse("the mean_file is " + sizeText(mean_.size(), mean_.channels()));

    RNG generator = crop_ > 0 || mirrors_ ? generatorFor(seed_, Draw::Crop, position) : RNG();
    Rect part({spare.width / 2, spare.height / 2}, size);
    if (isTraining_) {
        part.x = generator.uniform(0, spare.width + 1);
        part.y = generator.uniform(0, spare.height + 1);
    }
    Mat result(size, CV_32FC(shape_[1]), destination);
    pixels(part).convertTo(result, CV_32F);
    subtract(result, hasMeanFile_ ? mean_(part) : mean_, result);
    if (scale_ != 1)
        result.convertTo(result, CV_32F, scale_);
    if (mirrors_ && generator.uniform(0, 2) == 1)
        flip(result, result, 1);
}

std::function<void(float*)> DataLayer::batchAt(std::uint64_t number) {
    const std::uint64_t first = number * shape_[0];
    std::vector<std::function<Example()>> pending(shape_[0]);
    for (size_t index = 0; index < pending.size(); ++index)
        pending[index] = examples_->at(first + index);
    return [this, first, pending = std::move(pending)](float* batch) {
        const size_t each = elementCount(shape_, 1, 4);
        forEachPiece(pending.size(), each, [&](size_t index) {
            const Example example = pending[index]();
            requireLabel(example);
            transform(example, first + index, batch + index * each);
            batch[pending.size() * each + index] = static_cast<float>(example.label);
        });
    };
}

} // namespace cv::ocl4dnn_ext::training
