#include "frames.hpp"
#include "model.hpp"
#include "report_text.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"
#include "text.hpp"

#include <iostream>
#include <optional>
#include <set>

namespace tool {
namespace {

using namespace cv::ocl4dnn_ext;
using Names = std::vector<cv::String>;

struct Departure {
    int id;
    std::string layer;
    std::string type;
    std::string mismatch;
};

struct Outcome {
    std::optional<Departure> departure; // the first, in the order of the layers
    double largestError = 0;
    Report report;
};

class Verifier {
public:
    Verifier(const Model& model, support::DetectionRules rules)
        : model_(model), rules_(std::move(rules)), net_(model.read()) {
        // The CPU target cannot hand out an LSTM's own output.
        for (const cv::String& layer : net_.getLayerNames())
            if (net_.getLayer(net_.getLayerId(layer))->type != "LSTM")
                layers_.push_back(layer);
        outputs_ = net_.getUnconnectedOutLayersNames();
        accelerate(net_, model.options());
    }

    // Asking for a layer stops it from being fused, so the outputs alone decide. The other layers only place the blame.
    Outcome check(const Blobs& inputs) {
        Outcome outcome = compare(inputs, outputs_);
        if (!outcome.departure)
            return outcome;
        for (const Names& layers : {lastLayersOf(outcome.report), layers_}) {
            const std::optional<Departure> earlier = compare(inputs, layers).departure;
            if (earlier && earlier->id < outcome.departure->id)
                outcome.departure = earlier;
        }
        return outcome;
    }

private:
    Names lastLayersOf(const Report& report) const {
        std::set<std::string> wanted(outputs_.begin(), outputs_.end());
        for (const StepReport& step : report.steps)
            if (!step.layers.empty())
                wanted.insert(step.layers.back());
        Names layers;
        for (const std::string& layer : layers_)
            if (wanted.count(layer) != 0)
                layers.push_back(layer);
        return layers;
    }

    Outcome compare(const Blobs& inputs, const Names& layers) {
        cv::dnn::Net cpu = model_.read();
        // A fused layer on the CPU target gives the result of its whole group.
        cpu.enableFusion(false);
        model_.setInputs(cpu, inputs);
        const support::Reference reference = support::cpuReference(cpu, layers, rules_);

        model_.setInputs(net_, inputs);
        Blobs actual;
        net_.forward(actual, layers);
        Outcome outcome;
        outcome.report = report(net_);
        const support::Accuracy accuracy = accuracyOf(outcome.report);
        for (size_t index = 0; index < layers.size() && !outcome.departure; ++index) {
            const support::Reference::Output& expected = reference.outputs[index];
            const support::Comparison comparison =
                expected.rules ? support::compareDetections(actual[index], expected.blob, *expected.rules, accuracy)
                               : support::compareTensors(actual[index], expected.blob, accuracy);
            outcome.largestError = std::max(outcome.largestError, comparison.error);
            if (!comparison.matches()) {
                const int id = cpu.getLayerId(layers[index]);
                outcome.departure = {id, layers[index], cpu.getLayer(id)->type, comparison.mismatch};
            }
        }
        return outcome;
    }

    const Model& model_;
    support::DetectionRules rules_;
    cv::dnn::Net net_;
    Names layers_;
    Names outputs_;
};

// Without them no cut-off excuses a row, which can only make the comparison stricter.
support::DetectionRules detectionRulesOf(const ModelArguments& arguments) {
    for (const std::string& file : {arguments.config, arguments.model}) {
        const std::filesystem::path extension = std::filesystem::path(file).extension();
        if (extension == ".prototxt" || extension == ".pbtxt")
            return support::parseDetectionRules(support::readText(file)).value_or(support::DetectionRules());
    }
    return {};
}

std::string kernelOf(const std::string& layer, const Report& report) {
    for (const StepReport& step : report.steps)
        if (std::count(step.layers.begin(), step.layers.end(), layer) != 0)
            return ", run by " + step.kernel;
    return "";
}

} // namespace

int verify(const ModelArguments& arguments, const FrameArguments& frames) {
    const Model model(arguments);
    const bool seeded = frames.files.empty();
    if (!seeded && model.shapes().size() != 1)
        throw std::runtime_error("--frames needs a model with one input");

    Verifier verifier(model, detectionRulesOf(arguments));
    Report lastReport;
    for (const std::string& source : seeded ? std::vector<std::string>{"seeded input"} : frames.files) {
        const Outcome outcome =
            verifier.check(seeded ? model.seededInputs() : Blobs{readFrame(source, model.shapes()[0], frames)});
        if (lastReport.device.empty() || lastReport.precision != outcome.report.precision)
            std::cout << headingOf(outcome.report) << '\n';
        lastReport = outcome.report;
        if (const std::optional<Departure>& departure = outcome.departure)
            throw std::runtime_error(source + ": the first layer that departs from the CPU is '" + departure->layer +
                                     "' (" + departure->type + kernelOf(departure->layer, outcome.report) +
                                     "): " + departure->mismatch);
        std::cout << source << cv::format(": matches the CPU; the largest error is %.2g", outcome.largestError)
                  << std::endl;
    }
    printFallbacks(lastReport);
    return 0;
}

} // namespace tool
