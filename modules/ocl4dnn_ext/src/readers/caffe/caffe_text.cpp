#include "caffe_text.hpp"

#include "common/error.hpp"

namespace cv::ocl4dnn_ext::caffe {
namespace {

constexpr size_t largestPrototxt = 16 << 20;
constexpr int mostLayers = 20000;
// Each block takes some hundred bytes once it is parsed.
constexpr int mostBlocks = 10 * mostLayers;

void requireSyntax(const std::string& file, const Message::TextRemarks& remarks) {
    if (const auto& error = remarks.error)
        fail(file + " is truncated or has a syntax error in line " + std::to_string(error->line) + ": " + error->text);
}

Message parsed(const char* type, const ModelFile& file, Message::TextRemarks& remarks) {
    std::string_view text = file.bytes;
    require(text.size() <= largestPrototxt, file.name + " is larger than the 16 MiB that a .prototxt may have");
    if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.substr(0, mark.size()) == mark)
        text.remove_prefix(mark.size());
    require(text.find('\0') == std::string_view::npos,
            file.name + " is not UTF-8 text, as a .prototxt must be. It is binary, or was saved as UTF-16");
    require(std::count(text.begin(), text.end(), '{') + std::count(text.begin(), text.end(), '<') <= mostBlocks,
            file.name + " has more than " + std::to_string(mostBlocks) + " blocks");
    return Message::fromText(type, text, remarks);
}

} // namespace

Message parsedPrototxt(const ModelFile& file, Message::TextRemarks& remarks) {
    Message net = parsed("caffe.Net", file, remarks);
    const int layers = net.count("layer") + net.count("layers");
    const std::string stranger = layers == 0 && remarks.unknownField ? remarks.unknownField->text : "";
    require(stranger != "item", file.name + " is a label map, not a network");
    require(stranger.empty(), file.name + " is no Caffe network: it has '" + stranger + "', and no layers");
    requireSyntax(file.name, remarks);
    require(layers > 0, file.name + " has no layers");
    require(layers <= mostLayers, file.name + " has more than " + std::to_string(mostLayers) + " layers");
    require(!net.has("layer") || !net.has("layers"), file.name + " mixes `layer` with the older `layers`");
    return net;
}

Message parsedSolver(const ModelFile& file) {
    Message::TextRemarks remarks;
    Message solver = parsed("caffe.Solver", file, remarks);
    requireSyntax(file.name, remarks);
    requireKnownSettings(file.name, remarks);
    return solver;
}

void requireKnownSettings(const std::string& file, const Message::TextRemarks& remarks) {
    if (const auto& unknown = remarks.unknownField)
        fail(file + " has the unknown setting '" + unknown->text + "' in line " + std::to_string(unknown->line));
}

} // namespace cv::ocl4dnn_ext::caffe
