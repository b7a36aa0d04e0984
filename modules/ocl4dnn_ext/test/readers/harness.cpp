#include "harness.hpp"

#include <fstream>

namespace reader_test {

engine::Options strictly(engine::Precision precision) {
    engine::Options options;
    options.strict = true;
    options.precision = precision;
    options.cacheDirectory = (support::scratchFolder() / "cache").string();
    return options;
}

std::string saved(const std::string& name, const std::string& contents) {
    const fs::path file = support::scratchFolder() / name;
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
    return file.string();
}

Net netOf(const OnnxGraph& graph, int opset, engine::Precision precision) {
    const std::string bytes = graph.asModel(opset);
    return engine::readNet("onnx", std::vector<uchar>(bytes.begin(), bytes.end()), std::vector<uchar>(),
                           strictly(precision));
}

Blobs outputsOf(Net& net, const Blobs& inputs) {
    const auto declared = engine::detail::inputsOf(net);
    for (size_t input = 0; input < inputs.size(); ++input)
        net.setInput(inputs[input], declared.at(input).name);
    Blobs outputs;
    net.forward(outputs, net.getUnconnectedOutLayersNames());
    for (cv::Mat& output : outputs)
        output = output.empty() ? output : output.clone();
    return outputs;
}

std::vector<float> elementsOf(const cv::Mat& tensor) {
    std::vector<float> elements;
    if (!tensor.empty())
        cv::Mat(1, static_cast<int>(tensor.total()), tensor.type(), tensor.data).convertTo(elements, CV_32F);
    return elements;
}

testing::AssertionResult haveElements(const cv::Mat& actual, const std::vector<float>& expected, double tolerance) {
    const std::vector<float> elements = elementsOf(actual);
    if (elements.size() != expected.size())
        return testing::AssertionFailure() << elements.size() << " elements, not " << expected.size();
    double largest = 1;
    for (const float value : expected)
        largest = std::isfinite(value) ? std::max<double>(largest, std::abs(value)) : largest;
    for (size_t index = 0; index < expected.size(); ++index)
        if (!(std::abs(elements[index] - expected[index]) <= tolerance * largest) &&
            elements[index] != expected[index] && !(std::isnan(elements[index]) && std::isnan(expected[index])))
            return testing::AssertionFailure()
                   << "element " << index << " is " << elements[index] << ", not " << expected[index];
    return testing::AssertionSuccess();
}

testing::AssertionResult failsSaying(const std::function<void()>& action, const Names& phrases) {
    try {
        action();
    } catch (const cv::Exception& error) {
        for (const std::string& phrase : phrases)
            if (error.err.find(phrase) == std::string::npos || error.err.find('\n') != std::string::npos)
                return testing::AssertionFailure() << "no '" << phrase << "' in one line: " << error.err;
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

testing::AssertionResult ranOnDevice(const Net& net) {
    const engine::Report report = engine::report(net);
    Names reasons = report.fallbackReasons;
    for (const engine::StepReport& step : report.steps)
        reasons.insert(reasons.end(), step.fallbackReasons.begin(), step.fallbackReasons.end());
    if (!engine::detail::isReadByUs(net) || report.launches == 0 || !reasons.empty())
        return testing::AssertionFailure() << report.launches << " launches; " << (reasons.empty() ? "" : reasons[0]);
    return testing::AssertionSuccess();
}

Names expectHostsAnswer(const OnnxGraph& graph, const Blobs& inputs, int opset, engine::Precision precision) {
    Net net = netOf(graph, opset, precision);
    Net host = engine::detail::readForCpu(saved("host.onnx", graph.asModel(opset)));
    const Blobs actual = outputsOf(net, inputs);
    const Blobs expected = outputsOf(host, inputs);
    for (size_t index = 0; index < expected.size(); ++index)
        EXPECT_TRUE(haveElements(actual[index], elementsOf(expected[index]),
                                 precision == engine::PRECISION_FP16 ? 1e-2 : 1e-4));
    EXPECT_TRUE(ranOnDevice(net));
    Names kernels;
    for (const engine::StepReport& step : engine::report(net).steps)
        kernels.push_back(step.kernel.substr(0, step.kernel.find(' ')));
    return kernels;
}

Names documentedAfter(const std::string& start) {
    const std::string page = support::readText(support::sourcePath("docs/models.md"));
    const size_t first = std::min(page.find("\n" + start), page.size());
    std::istringstream paragraph(page.substr(first, page.find("\n\n", first + 1) - first));
    Names words;
    for (std::string gap, word; std::getline(paragraph, gap, '`') && std::getline(paragraph, word, '`');)
        words.push_back(word);
    std::sort(words.begin(), words.end());
    return words;
}

} // namespace reader_test
