#include "configuration_cache.hpp"

#include "../device/entry_folder.hpp"
#include "cache_records.hpp"

#include <map>

namespace cv::ocl4dnn_ext {
namespace {

using Cause = UnusableFile::Cause;

// Every input size adds passes, which a check can make again. A bar may come from a job that is never seen again.
bool isBar(std::string_view body) {
    return !parseVerdict(body).verdict.passed;
}

// The tuning built into the library that applies to one device.
class ShippedTuning {
public:
    ShippedTuning(const std::vector<EmbeddedFile>& files, const DeviceIdentity& device) {
        for (const EmbeddedFile& file : files) {
            try {
                for (TuningRecord& record : parseTuning(unseal(exportFormat, file.text)))
                    add(std::move(record), device);
            } catch (const UnusableFile& unusable) {
                missReasons_.push_back("the shipped tuning " + std::string(file.name) + " is " + unusable.what());
            }
        }
    }

    void appendTo(TuningLookup& lookup, const std::string& operation) const {
        for (const Origin origin : {Origin::ShippedTuning, Origin::ArchitectureTuning})
            for (auto [match, end] = entries_.equal_range(operation); match != end; ++match)
                if (match->second.origin == origin)
                    lookup.entries.push_back(match->second);
        lookup.missReasons.insert(lookup.missReasons.end(), missReasons_.begin(), missReasons_.end());
    }

private:
    void add(TuningRecord record, const DeviceIdentity& device) {
        if (record.device == device.name)
            record.entry.origin = Origin::ShippedTuning;
        else if (!record.architecture.empty() && record.architecture == device.architecture)
            record.entry.origin = Origin::ArchitectureTuning;
        else
            return;
        entries_.emplace(std::move(record.operation), std::move(record.entry));
    }

    std::multimap<std::string, TunedEntry> entries_;
    std::vector<std::string> missReasons_;
};

} // namespace

struct ConfigurationCache::State {
    State(const std::filesystem::path& cacheFolder, DeviceIdentity identity, const std::vector<EmbeddedFile>& files,
          std::uintmax_t verdictBytes)
        : device(std::move(identity)), shipped(files, device), tuning(cacheFolder, tuningFormat),
          verdicts(cacheFolder, verdictFormat, {verdictBytes, isBar}) {}

    DeviceIdentity device;
    ShippedTuning shipped;
    EntryFolder tuning;
    EntryFolder verdicts;
};

ConfigurationCache::ConfigurationCache(const std::filesystem::path& cacheFolder, DeviceIdentity device,
                                       const std::vector<EmbeddedFile>& shippedFiles, std::uintmax_t verdictBytes)
    : state_(std::make_shared<State>(cacheFolder, std::move(device), shippedFiles, verdictBytes)) {}

TuningLookup ConfigurationCache::find(const std::string& operation) const {
    const std::string& device = state_->device.name;
    TuningLookup lookup;
    const std::string missReason = state_->tuning.read(tuningFileName(device, operation), [&](std::string_view body) {
        const std::vector<TuningRecord> records = parseTuning(body);
        if (records.size() != 1 || records[0].device != device || records[0].operation != operation)
            throw UnusableFile(Cause::Foreign, "it is for another device or operation");
        lookup.entries.push_back(records[0].entry);
    });
    if (!missReason.empty())
        lookup.missReasons.push_back(missReason);
    state_->shipped.appendTo(lookup, operation);
    return lookup;
}

void ConfigurationCache::store(const std::string& operation, const TunedEntry& entry) {
    const DeviceIdentity& device = state_->device;
    state_->tuning.write(tuningFileName(device.name, operation),
                         formatTuning({{device.name, device.architecture, operation, entry}}));
}

std::optional<Verdict> ConfigurationCache::verdict(const std::string& subject) const {
    const DeviceIdentity& device = state_->device;
    std::optional<Verdict> found;
    state_->verdicts.read(verdictFileName(device.name, device.driver, subject), [&](std::string_view body) {
        const VerdictRecord record = parseVerdict(body);
        if (record.device != device.name || record.driver != device.driver || record.subject != subject)
            throw UnusableFile(Cause::Foreign, "it is for another device, driver or kernel");
        found = record.verdict;
    });
    return found;
}

void ConfigurationCache::storeVerdict(const std::string& subject, const Verdict& verdict) {
    const DeviceIdentity& device = state_->device;
    state_->verdicts.write(verdictFileName(device.name, device.driver, subject),
                           formatVerdict({device.name, device.driver, subject, verdict}));
}

} // namespace cv::ocl4dnn_ext
