#include "model.hpp"
#include "report_text.hpp"
#include "text.hpp"

#include <nlohmann/json.hpp>

#include <iostream>

namespace tool {
namespace {

using cv::ocl4dnn_ext::Report;
using cv::ocl4dnn_ext::StepReport;

void printAsJson(const Report& report) {
    using Json = nlohmann::ordered_json;
    Json steps = Json::array();
    for (const StepReport& step : report.steps)
        steps.push_back({{"layers", step.layers},
                         {"kernel", step.kernel},
                         {"origin", step.origin},
                         {"launches", step.launches},
                         {"microseconds", step.microseconds},
                         {"share_of_peak", step.shareOfPeak},
                         {"fallback_reasons", step.fallbackReasons}});
    const Json json{{"format_version", 1},
                    {"device", report.device},
                    {"driver", report.driver},
                    {"precision", nameOf(report.precision)},
                    {"launches", report.launches},
                    {"microseconds", totalMicroseconds(report)},
                    {"weight_bytes", report.weightBytes},
                    {"working_bytes", report.workingBytes},
                    {"fallback_reasons", report.fallbackReasons},
                    {"steps", steps}};
    // Layer names and build logs need not be UTF-8.
    std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

// The table would be too wide with every fused layer's name.
std::string abridged(const std::vector<std::string>& layers) {
    return layers.size() <= 1 ? joined(layers, "") : layers.front() + " +" + std::to_string(layers.size() - 1);
}

void printAsTable(const Report& report) {
    std::vector<Row> rows{{"time (us)", "of peak", "launches", "layers", "origin", "kernel"}};
    for (const StepReport& step : report.steps)
        rows.push_back({cv::format("%.1f", step.microseconds), cv::format("%.1f%%", 100 * step.shareOfPeak),
                        std::to_string(step.launches), abridged(step.layers), step.origin, step.kernel});
    rows.push_back({cv::format("%.1f", totalMicroseconds(report)), "", std::to_string(report.launches), "total"});

    std::cout << headingOf(report) << "\n\n";
    printTable(rows, 3);
    std::cout << cv::format("\nDevice memory: %.1f MB of weights and %.1f MB of working space\n",
                            static_cast<double>(report.weightBytes) / 1e6,
                            static_cast<double>(report.workingBytes) / 1e6);
    printFallbacks(report);
}

} // namespace

int profile(const ModelArguments& arguments, bool json) {
    const Model model(arguments);
    const Report report = model.profile(model.options());
    if (json)
        printAsJson(report);
    else
        printAsTable(report);
    return 0;
}

} // namespace tool
