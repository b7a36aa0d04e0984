// ONNX's own test cases, from Debian's libonnx-testdata, against their expected outputs.
#include "harness.hpp"

#include "support/opencv_version.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>
#include <filesystem>
#include <regex>

namespace network_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* dataFolder = "/usr/share/libonnx-testdata/data";

Blobs tensorsOf(const fs::path& folder, const std::string& kind) {
    Blobs tensors;
    for (fs::path file;
         fs::exists(file = folder / "test_data_set_0" / cv::format("%s_%zu.pb", kind.c_str(), tensors.size()));)
        tensors.push_back(cv::dnn::readTensorFromONNX(file.string()));
    return tensors;
}

Net load(const fs::path& folder) {
    Net net = support::readNet((folder / "model.onnx").string());
    const Blobs inputs = tensorsOf(folder, "input");
    Names names;
    while (names.size() < inputs.size())
        names.push_back("input" + std::to_string(names.size()));
    net.setInputsNames(names);
    for (size_t i = 0; i < inputs.size(); ++i)
        net.setInput(inputs[i], names[i]);
    return net;
}

//! OpenCV 4 has no scalars, vectors or integers, so only the elements count here.
testing::AssertionResult haveSameElements(const Blobs& actual, const Blobs& expected) {
    const auto asRow = [](const cv::Mat& tensor) {
        cv::Mat row;
        cv::Mat(1, static_cast<int>(tensor.total()), tensor.type(), tensor.data).convertTo(row, CV_32F);
        return row;
    };
    if (actual.size() != expected.size())
        return testing::AssertionFailure() << "there are " << actual.size() << " outputs";
    for (size_t i = 0; i < actual.size(); ++i)
        if (testing::AssertionResult result = matches(asRow(actual[i]), asRow(expected[i])); !result)
            return result;
    return testing::AssertionSuccess();
}

//! Empty if OpenCV cannot load or run the case, or gets it wrong; it is then beyond the engine too.
Blobs stockOutputs(const fs::path& folder) {
    namespace logging = cv::utils::logging;
    const logging::LogLevel level = logging::setLogLevel(logging::LOG_LEVEL_SILENT);
    Blobs outputs;
    try {
        Net net = load(folder);
        outputs = forward(net, net.getUnconnectedOutLayersNames());
        if (!haveSameElements(outputs, tensorsOf(folder, "output")))
            outputs.clear();
    } catch (const std::exception&) {
        outputs.clear();
    }
    logging::setLogLevel(level);
    return outputs;
}

//! Returns whether every step ran on the device.
bool check(const fs::path& folder, const Blobs& stock) {
    Net net = withCpuFallback(load(folder));
    const Blobs outputs = forward(net, net.getUnconnectedOutLayersNames());
    EXPECT_TRUE(haveSameElements(outputs, tensorsOf(folder, "output")));
    for (size_t i = 0; i < std::min(outputs.size(), stock.size()); ++i) {
        EXPECT_EQ(outputs[i].size, stock[i].size);
        EXPECT_EQ(outputs[i].type(), stock[i].type());
    }
    // The forms that docs/layers.md leaves to the CPU.
    static const std::regex excused("three spatial axes|not constant|not one constant|not FP32|select_last_index|"
                                    "straight from a Pooling");
    bool isOnDevice = true;
    for (const engine::StepReport& step : engine::report(net).steps) {
        for (const std::string& reason : step.fallbackReasons) {
            EXPECT_TRUE(std::regex_search(reason, excused)) << reason;
            isOnDevice = false;
        }
    }
    return isOnDevice;
}

struct Operators {
    const char* name;
    //! How the names of their cases start, in lower case.
    const char* pattern;
};

std::ostream& operator<<(std::ostream& stream, const Operators& operators) {
    return stream << operators.name;
}

class Onnx : public testing::TestWithParam<Operators> {};

TEST_P(Onnx, GivesTheExpectedOutputs) {
    if (!fs::exists(dataFolder))
        GTEST_SKIP() << "libonnx-testdata is not installed";
    const std::regex wanted(std::string("test_(operator_)?(") + GetParam().pattern + ")(_.*)?");
    // These spell an operator out in others, repeat a case in a way that needs one more program, belong to another
    // operator, hold doubles beyond a float's range, or crash OpenCV 4.13.
    const std::regex unwanted(".*_expanded|test_[a-z]+_example|.*training.*|test_gather_elements.*|"
                              "test_operator_add_.*|test_dropout.*mask.*");
    int onDevice = 0;
    int withFallback = 0;
    int beyondOpenCv = 0;
    for (const char* suite : {"node", "pytorch-converted", "pytorch-operator"}) {
        for (const fs::path& folder : fs::directory_iterator(fs::path(dataFolder) / suite)) {
            const std::string name = cv::toLowerCase(folder.filename().string());
            if (!std::regex_match(name, wanted) || std::regex_match(name, unwanted))
                continue;
            SCOPED_TRACE(folder);
            if (const Blobs stock = stockOutputs(folder); stock.empty())
                ++beyondOpenCv;
            else
                EXPECT_NO_THROW(++(check(folder, stock) ? onDevice : withFallback));
        }
    }
    std::cout << onDevice << " cases on the device, " << withFallback << " with a fallback, and " << beyondOpenCv
              << " that OpenCV itself fails\n";
    EXPECT_GT(onDevice, 0);
}

INSTANTIATE_TEST_SUITE_P(
    All, Onnx,
    testing::Values(
        Operators{"Activations",
                  "abs|a?(sin|cos|tan)h?|ceil|celu|clip|elu|erf|exp|floor|hard(sigmoid|swish)|leakyrelu|log|"
                  "neg|prelu|reciprocal|relu|round|selu|shrink|sigmoid|sign|softplus|softsign|sqrt|"
                  "thresholdedrelu|glu"},
        Operators{"Arithmetic", "add|sub|mul|div|max|min|mean|sum|pow|basic|params"},
        Operators{"Convolutions", "conv([123]d)?|convtranspose(2d)?"},
        Operators{"Products", "gemm|matmul|linear|mm|addmm"},
        Operators{"Pooling", "(global)?(average|avg|max)pool([123]d)?|maxunpool"},
        Operators{"Normalization", "batchnorm([123]d)?|instancenorm|layer_normalization|lrn|(log_?)?softmax|softmin"},
        Operators{"Reductions", "reduce_(l1|l2|log_sum|max|mean|min|sum)|reduced|argmax|argmin"},
        Operators{"Rearrangement", "concat2?|chunk|depthtospace|spacetodepth|pixelshuffle|dropout|identity|flatten|"
                                   "transpose|permute2|view|reshape|slice|split|index|gather|tile|repeat|expand|pad|("
                                   "constant|reflection|replication|zero)pad2d"}),
    [](const auto& instance) { return instance.param.name; });

} // namespace
} // namespace network_test
