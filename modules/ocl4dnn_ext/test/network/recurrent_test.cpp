// LSTM, GRU and RNN as OpenCV's layer API and its importers make them.
#include "harness.hpp"

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/opencv_version.hpp"
#include "support/recurrent_networks.hpp"

#include <opencv2/dnn/all_layers.hpp>
#include <opencv2/dnn/shape_utils.hpp>

namespace network_test {
namespace {

using support::RecurrentSizes;

constexpr RecurrentSizes odd{7, 13, 3};

NetBuilder lstm(const Parameters& parameters, const RecurrentSizes& sizes = odd) {
    NetBuilder builder;
    addLstm(builder, "lstm", builder.input(), sizes, parameters);
    // The CPU target cannot hand out an LSTM's own output.
    if (parameters.get<bool>("produce_cell_output", false))
        builder.add("Concat", "both", {"lstm", outputOf("lstm", 1)}, {{"axis", 2}});
    else
        builder.add("Identity", "hidden", {"lstm"});
    return builder;
}

cv::Mat sequence(int steps, const RecurrentSizes& sizes = odd) {
    return randomTensor({steps, sizes.samples, sizes.depth}, 1, -3, 3);
}

void expectMatchesInBothPrecisions(const NetBuilder& builder, const cv::Mat& input) {
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16})
        expectMatches(builder, {input}, accuracy);
}

TEST(Lstm, InEachDirection) {
    for (const Parameters& direction :
         {Parameters(), Parameters{{"reverse", true}}, Parameters{{"bidirectional", true}}})
        for (const int steps : {1, 6})
            expectMatchesInBothPrecisions(lstm(direction.with({{"produce_cell_output", steps > 1}})), sequence(steps));
}

TEST(Lstm, WithPeepholesClippingAndAForgetBias) {
    const Parameters all{{"use_peephole", true},
                         {"use_cell_clip", true},
                         {"cell_clip", 0.4},
                         {"forget_bias", 1.0},
                         {"produce_cell_output", true}};
    expectMatchesInBothPrecisions(lstm(all), sequence(9));
    expectMatches(lstm(all.with({{"use_cell_clip", false}})), {sequence(9)});
}

TEST(Lstm, WithOtherActivations) {
    const std::vector<cv::String> names{"Tanh", "Sigmoid", "Sigmoid"};
    expectMatches(lstm({{"activations", cv::dnn::DictValue::arrayString(names.begin(), 3)}}), {sequence(4)});
}

TEST(Lstm, WithoutATimeAxisAndWithALongerTail) {
    expectMatches(lstm({{"use_timestamp_dim", false}}), {randomTensor({3, 7})});
    expectMatches(lstm({}, {12, 13, 3}), {randomTensor({5, 3, 2, 6})});
}

TEST(Lstm, TooLargeForOneWorkGroup) {
    constexpr RecurrentSizes large{16, 1100, 2};
    const NetBuilder builder = lstm({}, large);
    Net net = onDevice(builder.build());
    expectFrameMatches(net, builder, {sequence(3, large)});
    // The projection, the initial state and the steps.
    EXPECT_EQ(engine::report(net).launches, 1 + 1 + 3);
    EXPECT_GT(engine::profile(net, 1).steps.back().microseconds, 0);
}

TEST(Lstm, KeepsASmallStateInOneLaunch) {
    Net net = onDevice(lstm({}).build());
    expectFrameMatches(net, lstm({}), {sequence(40)});
    EXPECT_EQ(engine::report(net).launches, 2);
    expectFrameMatches(net, lstm({}), {sequence(7)});
}

TEST(Lstm, RemembersWhatItsSettersDid) {
    const auto changed = [] {
        Net net = lstm({}, {7, 12, 3}).build();
        net.getLayer(1).dynamicCast<cv::dnn::LSTMLayer>()->setOutShape(cv::dnn::shape(3, 4));
        return net;
    };
    Net cpu = changed();
    Net net = onDevice(changed());
    for (Net* each : {&cpu, &net})
        each->setInput(sequence(5));
    const cv::Mat expected = cpu.forward();
    ASSERT_EQ(expected.dims, 4);
    EXPECT_TRUE(matches(net.forward(), expected));
    EXPECT_TRUE(ranOnDevice(net));
}

TEST(Lstm, SeesOneSamplesStateResetInPlace) {
    const NetBuilder builder = lstm({}, {7, 13, 4});
    const cv::Mat input = sequence(3, {7, 13, 4});
    Net net = onDevice(builder.build());
    expectFrameMatches(net, builder, {input});
    // The builder shares this blob.
    const cv::Mat cells = net.getParam(1, 4);
    cells.row(2).setTo(0);
    net.setParam(1, 4, cells);
    expectFrameMatches(net, builder, {input});
    // With no call to the Net, and away from the few words that stand for other blobs.
    cells.row(1).colRange(2, 5).setTo(3);
    expectFrameMatches(net, builder, {input});
}

TEST(Lstm, FallsBackForPeepholesThatAreNotDiagonal) {
    NetBuilder builder = lstm({{"use_peephole", true}});
    builder.layer("lstm").blobs[6].at<float>(2, 5) = 0.5F;
    Net net = withCpuFallback(builder.build());
    net.setInput(sequence(4));
    EXPECT_TRUE(matches(cpuAnswer(builder, {sequence(4)}).compare({net.forward()})));
    EXPECT_EQ(engine::report(net).steps.at(0).fallbackReasons,
              Names{"there is no kernel for LSTM with peepholes that are not diagonal"});
}

TEST(Lstm, NamesABatchThatItsInitialStateLacks) {
    Net net = onDevice(lstm({}).build());
    net.setInput(randomTensor({4, 5, 7}));
    EXPECT_TRUE(failsSaying([&] { net.forward(); }, {"'lstm'", "an initial state that is not for a batch of 5"}));
}

TEST(Lstm, RecoversFromAFrameOfNan) {
    Net net = onDevice(lstm({}).build());
    cv::Mat input = sequence(4);
    input.ptr<float>(1, 0)[0] = std::numeric_limits<float>::quiet_NaN();
    net.setInput(input);
    EXPECT_TRUE(std::isnan(net.forward().ptr<float>(3, 0)[0]));
    expectFrameMatches(net, lstm({}), {sequence(4)});
}

TEST(Lstm, MemoryGrowsNoFasterThanTheSteps) {
    for (const RecurrentSizes& sizes : {odd, RecurrentSizes{16, 1100, 1}}) {
        Net net = onDevice(lstm({}, sizes).build());
        const auto reportFor = [&](int steps) {
            net.setInput(sequence(steps, sizes));
            net.forward();
            return engine::report(net);
        };
        const engine::Report few = reportFor(4);
        const engine::Report many = reportFor(40);
        EXPECT_LE(many.workingBytes, 10 * few.workingBytes);
        EXPECT_LE(many.weightBytes, few.weightBytes * 11 / 10);
    }
}

TEST(Gru, InEachDirection) {
    for (const bool isBidirectional : {false, true}) {
        NetBuilder builder;
        addGru(builder, "gru", builder.input(), odd,
               {{"bidirectional", isBidirectional}, {"direction", isBidirectional ? "bidirectional" : "forward"}});
        expectMatchesInBothPrecisions(builder, sequence(6));
    }
}

TEST(Rnn, GivesItsOutputAndItsHiddenStates) {
    NetBuilder builder;
    addRnn(builder, "rnn", builder.input(), odd, 5);
    builder.add("Concat", "both", {"rnn", outputOf("rnn", 1)}, {{"axis", 2}});
    expectMatchesInBothPrecisions(builder, sequence(6));
}

TEST(TextRecognizer, MatchesTheCpu) {
    for (const int samples : {1, 2})
        expectMatchesInBothPrecisions(support::textRecognizer(samples), randomTensor({samples, 1, 32, 100}));
    const NetBuilder builder = support::textRecognizer(1);
    Net net = onDevice(builder.build());
    expectFrameMatches(net, builder, {randomTensor({1, 1, 32, 60})}, {"embedding", "scores"});
}

TEST(VoiceDetector, MatchesItsFloat64Answer) {
    if (!support::haveTestData())
        GTEST_SKIP() << "OCL4DNN_TEST_DATA is not set";
    const support::WorkedExample voice = support::voiceDetector();
    Net net = onDevice(voice.load());
    net.setInput(voice.input);
    const support::Comparison comparison = support::compareTensors(net.forward(), voice.expected);
    EXPECT_TRUE(matches(comparison));
    EXPECT_LE(comparison.error, 1e-5);
    EXPECT_TRUE(ranOnDevice(net));
    std::cout << "Largest error: " << comparison.error << '\n';
}

// testdata/recurrent/README.md describes these.
class ImportedRecurrence : public testing::TestWithParam<const char*> {};

TEST_P(ImportedRecurrence, MatchesTheCpu) {
    const std::string file = support::sourcePath(std::string("testdata/recurrent/") + GetParam()).string();
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16}) {
        Net cpu = support::readNet(file);
        Net net = onDevice(support::readNet(file), accuracy);
        for (Net* each : {&cpu, &net})
            each->setInput(sequence(5));
        const Reference reference = support::cpuReference(cpu);
        EXPECT_TRUE(matches(reference.compare(forward(net, reference.layers()), accuracy)));
        EXPECT_TRUE(ranOnDevice(net, accuracy));
    }
}

INSTANTIATE_TEST_SUITE_P(All, ImportedRecurrence,
                         testing::Values("lstm_forward.onnx", "lstm_reverse.onnx", "lstm_bidirectional.onnx",
                                         "lstm_peepholes.onnx", "gru_forward.onnx", "gru_reverse.onnx",
                                         "gru_bidirectional.onnx", "gru_reset_first.onnx", "block_lstm.pb"));

#if CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 9
TEST(Lstm, TakesItsInitialStatesFromInputs) {
    NetBuilder builder;
    const Parameters both{{"bidirectional", true}};
    builder.add("LSTM", "lstm", {builder.input(), builder.input("hidden"), builder.input("cell")}, both,
                lstm(both).layer("lstm").blobs);
    builder.add("Identity", "result", {"lstm"});
    expectMatches(builder, {sequence(4), randomTensor({2, 3, 13}, 2), randomTensor({2, 3, 13}, 3)});
}
#endif

} // namespace
} // namespace network_test
