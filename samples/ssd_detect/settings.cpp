#include "settings.hpp"

#include "console.hpp"
#include "support/platform.hpp"
#include "support/scale.hpp"
#include "url.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cmath>
#include <filesystem>
#include <set>

namespace ssd_detect {
namespace {

constexpr int largestSide = 8192;

const char* const examples = R"(Examples:
  ssd_detect --proto deploy.prototxt --model weights.caffemodel street.jpg
  ssd_detect --proto deploy.prototxt --model weights.caffemodel --video in.mp4 --out boxes.avi
  ssd_detect --preset vgg_ssd300 --proto vgg.prototxt --model vgg.caffemodel --camera_device 0 --json
  ssd_detect --preset yolov8 --model yolov8n.onnx --classes person,car door=rtsp://192.0.2.10/stream1 --json)";

std::vector<std::string> presetNames() {
    std::vector<std::string> names;
    for (const Preset& preset : presets())
        names.push_back(preset.name);
    return names;
}

//! The finite numbers between `separators`; none if anything else is there.
std::vector<double> numbersIn(std::string text, const std::string& separators) {
    for (const char separator : separators)
        std::replace(text.begin(), text.end(), separator, ' ');
    std::istringstream words(text);
    std::vector<double> numbers;
    for (std::string word; words >> word;) {
        char* end = nullptr;
        numbers.push_back(std::strtod(word.c_str(), &end));
        if (*end != '\0' || !std::isfinite(numbers.back()))
            return {};
    }
    return numbers;
}

[[noreturn]] void reject(const std::string& flag, const std::string& value, const std::string& expected) {
    throw UsageError(flag + " takes " + expected + ", not " + quote(value));
}

void setSize(const std::string& text, Preprocessing& preprocessing) {
    const std::vector<double> sides = numbersIn(text, "xX,");
    const auto isSide = [](double side) { return side >= 1 && side <= largestSide && side == std::floor(side); };
    if (sides.empty() || sides.size() > 2 || !std::all_of(sides.begin(), sides.end(), isSide))
        reject("--size", text, "a side or WIDTHxHEIGHT, from 1 to " + std::to_string(largestSide));
    preprocessing.size = cv::Size(static_cast<int>(sides.front()), static_cast<int>(sides.back()));
}

void setMean(const std::string& text, Preprocessing& preprocessing) {
    const std::vector<double> means = numbersIn(text, ",");
    if (means.size() != 1 && means.size() != 3)
        reject("--mean", text, "one number or three, such as 104,117,123");
    preprocessing.mean = cv::Scalar(means.front(), means[means.size() / 2], means.back());
}

void setScale(const std::string& text, Preprocessing& preprocessing) {
    preprocessing.scale = support::scaleIn(text);
    if (!preprocessing.scale)
        reject("--scale", text, support::scaleForm);
}

double confidenceIn(const std::string& text) {
    const std::vector<double> numbers = numbersIn(text, "");
    if (numbers.size() != 1 || numbers[0] < 0 || numbers[0] > 1)
        reject("--min_confidence", text, "a number from 0 to 1");
    return numbers[0];
}

//! A file whose name has an equals sign stays a file.
SourceArgument sourceIn(const std::string& text) {
    const size_t end = text.find_first_of("=/\\:");
    std::error_code ignored;
    if (end == std::string::npos || end == 0 || text[end] != '=' ||
        std::filesystem::exists(support::pathOf(text), ignored))
        return {"", text};
    return {text.substr(0, end), text.substr(end + 1)};
}

std::vector<SourceArgument> sourcesIn(const std::vector<std::string>& texts) {
    std::vector<SourceArgument> sources;
    std::set<std::string> names;
    for (const std::string& text : texts) {
        const SourceArgument& source = sources.emplace_back(sourceIn(text));
        if (!source.name.empty() && !names.insert(source.name).second)
            throw UsageError("two sources are named " + quote(source.name));
    }
    return sources;
}

//! The parser repeats an argument that it cannot place.
std::string withoutSecretsOf(const std::vector<std::string>& arguments, std::string message) {
    for (const std::string& argument : arguments) {
        const std::string url = isUrl(argument) ? argument.substr(argument.find("://")) : "";
        for (size_t at = 0; !url.empty() && (at = message.find(url, at)) != std::string::npos; ++at)
            message.replace(at, url.size(), withoutSecrets(url));
    }
    return message;
}

//! Rewrites what cv::CommandLineParser's users type, `-flag=value` and an empty `--flag=`, and `--switch true`.
std::vector<std::string> inStandardForm(const std::vector<std::string>& arguments, const CLI::App& app) {
    std::vector<std::string> result;
    bool afterSwitch = false;
    for (std::string argument : arguments) {
        if (afterSwitch && (argument == "true" || argument == "false" || argument == "1" || argument == "0")) {
            result.back() += "=" + argument;
            afterSwitch = false;
            continue;
        }
        const std::string name = argument.substr(0, argument.find('='));
        const bool hasValue = name != argument;
        const bool isEmpty = argument == name + "=";
        const CLI::Option* option = nullptr;
        if (name.size() > 2 && name[0] == '-')
            option = app.get_option_no_throw(name[1] == '-' ? name : "-" + name);
        if (option != nullptr && name[1] != '-')
            argument.insert(0, "-");
        afterSwitch = option != nullptr && !hasValue && option->get_expected_min() == 0;
        if (option == nullptr || !isEmpty)
            result.push_back(std::move(argument));
    }
    return result;
}

} // namespace

std::optional<Settings> parseCommandLine(const std::vector<std::string>& arguments) {
    Settings settings;
    std::string preset = presets().front().name;
    std::optional<std::string> size;
    std::optional<std::string> mean;
    std::optional<std::string> scale;
    std::optional<std::string> minConfidence;
    bool rgb = false;
    bool opencl = true;

    CLI::App app(
        "Finds objects in photos, videos, cameras and streams with an SSD, a YOLO or YuNet, on an OpenCL device.",
        "ssd_detect");
    app.footer(examples);
    app.set_version_flag("--version", SSD_DETECT_VERSION);
    app.get_formatter()->column_width(28);
    const auto addValue = [&app](const char* flag, const char* form, auto& value, const char* help) {
        return app.add_option(flag, value, help)->option_text(form);
    };
    std::vector<std::string> sources;
    std::vector<std::string> videos;
    addValue("sources", "...", sources,
             "Photos, folders of photos, videos and stream URLs, each as SOURCE or NAME=SOURCE");
    addValue("--video", "SOURCE", videos, "The same as a positional source; may be repeated")->allow_extra_args(false);
    addValue("--camera_device", "N", settings.cameras, "A camera's number; may be repeated. With no source, camera 0")
        ->allow_extra_args(false)
        ->check(CLI::Range(0, 99));
    addValue("--out", "PATH", settings.out, "Draw the boxes into an image, a video or a folder/, with no window");
    app.add_flag("--json", settings.json, "Print one line a frame, with no window");
    addValue("--proto", "FILE", settings.proto, "The network's text description (.prototxt, .pbtxt or .cfg)");
    addValue("--model", "FILE", settings.model,
             "Its weights (.caffemodel, .pb, .weights or .onnx). With none, a digit detector");
    addValue("--labels", "FILE", settings.labels, "Class names: one a line, with or without ids, or a label map");
    addValue("--min_confidence", "P", minConfidence,
             "Keep scores above this, in place of the preset's; 0.2 for an SSD");
    addValue("--classes", "A,B", settings.classes, "Keep only these classes, by id or by name")
        ->delimiter(',')
        ->allow_extra_args(false);
    std::string presetHelp = presets().front().name + " (the default)";
    for (size_t index = 1; index < presets().size(); ++index)
        presetHelp += ", " + presets()[index].name;
    addValue("--preset", "NAME", preset, presetHelp.c_str())->check(CLI::IsMember(presetNames()));
    addValue("--size", "WxH", size, "The network's input size, in place of the preset's");
    addValue("--mean", "A,B,C", mean, "Subtracted from each channel, in place of the preset's");
    addValue("--scale", "S", scale, "Applied after the mean, in place of the preset's");
    app.add_flag("--rgb", rgb, "The network takes RGB rather than BGR");
    addValue("--device", "NAME", settings.devices,
             "Such as NVIDIA:GPU:0; repeat it to spread the sources. The default is the best GPU")
        ->allow_extra_args(false);
    app.add_flag("--fp16", settings.fp16, "Store tensors in half precision");
    app.add_flag("--compare_cpu", settings.compareCpu, "Check each frame against OpenCV's CPU target");
    app.add_flag("--opencl", opencl, "Accepted for old command lines; OpenCL is always on");

    try {
        std::vector<std::string> reversed = inStandardForm(arguments, app);
        std::reverse(reversed.begin(), reversed.end());
        app.parse(reversed);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw UsageError(withoutSecretsOf(arguments, error.what()) + "; see --help");
    }

    sources.insert(sources.begin(), videos.begin(), videos.end());
    settings.sources = sourcesIn(sources);
    settings.usesDigitModel = settings.model.empty() && settings.proto.empty() && app.count("--preset") == 0;
    settings.preset = *std::find_if(presets().begin(), presets().end(),
                                    [&preset](const Preset& each) { return each.name == preset; });
    if (settings.model.empty() && settings.preset.decoder != cv::ocl4dnn_ext::DECODER_SSD)
        throw UsageError("--preset " + preset + " needs --model");
    Preprocessing& preprocessing = settings.preset.preprocessing;
    // Seeded weights all expect the default range, from -1 to 1.
    if (settings.model.empty())
        preprocessing = {preprocessing.size};
    if (app.count("--rgb") > 0)
        preprocessing.rgb = rgb;
    if (size)
        setSize(*size, preprocessing);
    if (mean)
        setMean(*mean, preprocessing);
    if (scale)
        setScale(*scale, preprocessing);
    if (settings.devices.empty())
        settings.devices.emplace_back();
    if (minConfidence)
        settings.minConfidence = confidenceIn(*minConfidence);
    if (!opencl)
        say("--opencl=false has no effect: the network always runs on OpenCL");
    return settings;
}

} // namespace ssd_detect
