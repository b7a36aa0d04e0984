#include "report_text.hpp"

#include "text.hpp"

#include <iostream>
#include <map>

namespace tool {

using namespace cv::ocl4dnn_ext;

std::string nameOf(Precision precision) {
    return precision == PRECISION_FP16 ? "FP16" : "FP32";
}

support::Accuracy accuracyOf(const Report& report) {
    return report.precision == PRECISION_FP16 ? support::Accuracy::Fp16 : support::Accuracy::Fp32;
}

std::string headingOf(const Report& report) {
    return report.device + " (" + report.driver + "), " + nameOf(report.precision);
}

double totalMicroseconds(const Report& report) {
    double total = 0;
    for (const StepReport& step : report.steps)
        total += step.microseconds;
    return total;
}

size_t printFallbacks(const Report& report) {
    for (const std::string& reason : report.fallbackReasons)
        std::cout << "Fallback: " << oneLine(reason) << '\n';
    std::map<std::string, std::vector<std::string>> stepsByReason;
    for (const StepReport& step : report.steps)
        for (const std::string& reason : step.fallbackReasons)
            stepsByReason[reason].push_back(step.layers.empty() ? step.kernel : step.layers.front());
    for (const auto& [reason, steps] : stepsByReason)
        std::cout << "Fallback at " << joined(steps, ", ") << ": " << oneLine(reason) << '\n';
    return report.fallbackReasons.size() + stepsByReason.size();
}

} // namespace tool
