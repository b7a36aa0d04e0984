#include "cache_records.hpp"

#include "common/digest.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>
#include <tuple>

namespace cv::ocl4dnn_ext {
namespace {

// A build log can be any length.
constexpr size_t longestReason = 4000;
// No driver's name is this long. Each record gets a copy, so a longer one could exhaust memory.
constexpr size_t longestDeviceName = 1024;

bool isDuration(double microseconds) {
    return std::isfinite(microseconds) && microseconds >= 0;
}

// Both directions use the classic locale, because the program's may have a decimal comma.
std::string formatDuration(double microseconds) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << (isDuration(microseconds) ? microseconds : 0);
    return text.str();
}

double parseDuration(const std::string& value) {
    std::istringstream text(value);
    text.imbue(std::locale::classic());
    double microseconds = 0;
    if (!(text >> microseconds) || !text.eof() || !isDuration(microseconds))
        throw UnusableFile(UnusableFile::Cause::Damaged, "it has a time that is no duration");
    return microseconds;
}

} // namespace

std::string formatTuning(std::vector<TuningRecord> records) {
    std::sort(records.begin(), records.end(), [](const TuningRecord& a, const TuningRecord& b) {
        return std::tie(a.device, a.architecture, a.operation) < std::tie(b.device, b.architecture, b.operation);
    });
    std::string body;
    std::string previousHeading;
    for (const TuningRecord& record : records) {
        const std::string heading = field("device", record.device) + field("architecture", record.architecture);
        if (heading != previousHeading)
            body += heading;
        previousHeading = heading;
        body += field("operation", record.operation);
        body += field("  configuration", record.entry.configuration);
        body += field("  source", record.entry.source);
        body += field("  microseconds", formatDuration(record.entry.microseconds));
    }
    return body;
}

std::vector<TuningRecord> parseTuning(std::string_view body) {
    std::vector<TuningRecord> records;
    FieldReader fields(body);
    while (fields.nextIs("device")) {
        TuningRecord record;
        record.device = fields.take("device");
        record.architecture = fields.take("architecture");
        if (record.device.size() + record.architecture.size() > longestDeviceName)
            throw UnusableFile(UnusableFile::Cause::Damaged, "its device name is too long");
        while (fields.nextIs("operation")) {
            record.operation = fields.take("operation");
            record.entry.configuration = fields.take("  configuration");
            record.entry.source = fields.take("  source");
            record.entry.microseconds = parseDuration(fields.take("  microseconds"));
            records.push_back(record);
        }
    }
    fields.expectEnd();
    return records;
}

std::string formatVerdict(const VerdictRecord& record) {
    return field("device", record.device) + field("driver", record.driver) + field("subject", record.subject) +
           field(record.verdict.passed ? "passed" : "barred", record.verdict.reason.substr(0, longestReason));
}

VerdictRecord parseVerdict(std::string_view body) {
    FieldReader fields(body);
    VerdictRecord record;
    record.device = fields.take("device");
    record.driver = fields.take("driver");
    record.subject = fields.take("subject");
    record.verdict.passed = fields.nextIs("passed");
    record.verdict.reason = fields.take(record.verdict.passed ? "passed" : "barred");
    fields.expectEnd();
    return record;
}

std::string tuningFileName(const std::string& device, const std::string& operation) {
    return digestOf(device + '\n' + operation) + ".txt";
}

std::string verdictFileName(const std::string& device, const std::string& driver, const std::string& subject) {
    return digestOf(device + '\n' + driver + '\n' + subject) + ".txt";
}

} // namespace cv::ocl4dnn_ext
