#include "configuration_cache.hpp"

#include "cache_records.hpp"
#include "common/error.hpp"
#include "entry_folder.hpp"
#include "migration.hpp"
#include "stored_file.hpp"

#include <algorithm>
#include <future>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

using Cause = UnusableFile::Cause;

// Every input size adds passes, which a check can make again. A bar may come from a job that is never seen again.
bool isBar(std::string_view body) {
    return !parseVerdict(body).verdict.passed;
}

// The tuning built into the library, for all devices.
class ShippedTuning {
public:
    explicit ShippedTuning(const std::vector<EmbeddedFile>& files) {
        for (const EmbeddedFile& file : files) {
            try {
                for (const TuningRecord& record : parseTuning(unseal(exportFormat, file.text)))
                    records_.emplace(record.operation, record);
            } catch (const UnusableFile& unusable) {
                missReasons_.push_back("the shipped tuning " + std::string(file.name) + " is " + unusable.what());
            }
        }
    }

    bool covers(const DeviceIdentity& device) const {
        return std::any_of(records_.begin(), records_.end(),
                           [&](const auto& each) { return originOf(each.second, device).has_value(); });
    }

    void appendTo(TuningLookup& lookup, const DeviceIdentity& device, const std::string& operation) const {
        for (const Origin origin : {Origin::ShippedTuning, Origin::ArchitectureTuning}) {
            for (auto [match, end] = records_.equal_range(operation); match != end; ++match) {
                if (originOf(match->second, device) == origin) {
                    lookup.entries.push_back(match->second.entry);
                    lookup.entries.back().origin = origin;
                }
            }
        }
        lookup.missReasons.insert(lookup.missReasons.end(), missReasons_.begin(), missReasons_.end());
    }

private:
    static std::optional<Origin> originOf(const TuningRecord& record, const DeviceIdentity& device) {
        if (record.device == device.name)
            return Origin::ShippedTuning;
        if (!record.architecture.empty() && record.architecture == device.architecture)
            return Origin::ArchitectureTuning;
        return std::nullopt;
    }

    std::multimap<std::string, TuningRecord> records_;
    std::vector<std::string> missReasons_;
};

// The library's own files are parsed once, and not for each Net.
std::shared_ptr<const ShippedTuning> shippedTuningIn(const std::vector<EmbeddedFile>& files) {
    if (&files != &shippedTuningFiles())
        return std::make_shared<const ShippedTuning>(files);
    static const auto& own = *new auto(std::make_shared<const ShippedTuning>(files));
    return own;
}

} // namespace

struct ConfigurationCache::State {
    State(const std::filesystem::path& cacheFolder, DeviceIdentity identity, const std::vector<EmbeddedFile>& files,
          std::uintmax_t verdictBytes)
        : device(std::move(identity)), shipped(shippedTuningIn(files)), tuning(cacheFolder, tuningFormat),
          verdicts(cacheFolder, verdictFormat, {verdictBytes, isBar}) {}

    struct Spelling {
        std::string device;
        std::string operation;
    };

    // A file is named after its operation as that was spelt, so release 0.2's can be found only by reading them all.
    const std::multimap<std::string, Spelling>& earlierSpellings() {
        std::call_once(hasListed, [this] {
            for (const std::filesystem::path& file : filesIn(tuning.path())) {
                try {
                    for (const TuningRecord& record : parseTuning(readStoredFile(file, tuningFormat).value_or("")))
                        if (std::string operation = migratedOperation(record.operation);
                            (record.device == device.name && operation != record.operation) ||
                            (!device.sharedName.empty() && record.device == device.sharedName))
                            spellings.emplace(std::move(operation), Spelling{record.device, record.operation});
                } catch (const UnusableFile& unusable) {
                    logWarningOnce("the tuning in " + file.string() + " is " + unusable.what());
                }
            }
        });
        return spellings;
    }

    void appendStored(TuningLookup& lookup, const std::string& name, const std::string& operation) {
        const std::string missReason = tuning.read(tuningFileName(name, operation), [&](std::string_view body) {
            const std::vector<TuningRecord> records = parseTuning(body);
            if (records.size() != 1 || records[0].device != name || records[0].operation != operation)
                throw UnusableFile(Cause::Foreign, "it is for another device or operation");
            lookup.entries.push_back(records[0].entry);
            lookup.entries.back().configuration = migratedConfiguration(records[0].entry.configuration);
        });
        if (!missReason.empty())
            lookup.missReasons.push_back(missReason);
    }

    std::optional<Verdict> readVerdict(const std::string& subject) {
        std::optional<Verdict> found;
        verdicts.read(verdictFileName(device.name, device.driver, subject), [&](std::string_view body) {
            const VerdictRecord record = parseVerdict(body);
            if (record.device != device.name || record.driver != device.driver || record.subject != subject)
                throw UnusableFile(Cause::Foreign, "it is for another device, driver or kernel");
            found = record.verdict;
        });
        return found;
    }

    // By subject. The first thread that needs one reads it, and holds up only those that need the same.
    using Memo = std::map<std::string, std::shared_future<std::optional<Verdict>>>;

    std::once_flag hasListed;
    std::multimap<std::string, Spelling> spellings; // by today's operation
    DeviceIdentity device;
    std::shared_ptr<const ShippedTuning> shipped;
    EntryFolder tuning;
    EntryFolder verdicts;
    std::mutex memoMutex;
    std::weak_ptr<Memo> memo;
};

ConfigurationCache::ConfigurationCache(const std::filesystem::path& cacheFolder, DeviceIdentity device,
                                       const std::vector<EmbeddedFile>& shippedFiles, std::uintmax_t verdictBytes)
    : state_(std::make_shared<State>(cacheFolder, std::move(device), shippedFiles, verdictBytes)) {}

bool ConfigurationCache::hasShippedTuning() const {
    return state_->shipped->covers(state_->device);
}

TuningLookup ConfigurationCache::find(const std::string& operation) const {
    TuningLookup lookup;
    state_->appendStored(lookup, state_->device.name, operation);
    if (lookup.entries.empty())
        for (auto [earlier, end] = state_->earlierSpellings().equal_range(operation); earlier != end; ++earlier)
            state_->appendStored(lookup, earlier->second.device, earlier->second.operation);
    state_->shipped->appendTo(lookup, state_->device, operation);
    return lookup;
}

void ConfigurationCache::store(const std::string& operation, const TunedEntry& entry) {
    const DeviceIdentity& device = state_->device;
    state_->tuning.write(tuningFileName(device.name, operation),
                         formatTuning({{device.name, device.architecture, operation, entry}}));
}

std::optional<Verdict> ConfigurationCache::verdict(const std::string& subject) const {
    auto reading = std::async(std::launch::deferred, &State::readVerdict, state_.get(), subject).share();
    std::unique_lock lock(state_->memoMutex);
    if (const auto memo = state_->memo.lock())
        reading = memo->try_emplace(subject, reading).first->second;
    lock.unlock();
    return reading.get();
}

std::shared_ptr<void> ConfigurationCache::readVerdictsOnce() const {
    const std::lock_guard lock(state_->memoMutex);
    auto memo = std::make_shared<State::Memo>();
    state_->memo = memo;
    return memo;
}

void ConfigurationCache::storeVerdict(const std::string& subject, const Verdict& verdict) {
    const DeviceIdentity& device = state_->device;
    state_->verdicts.write(verdictFileName(device.name, device.driver, subject),
                           formatVerdict({device.name, device.driver, subject, verdict}));
    const std::lock_guard lock(state_->memoMutex);
    if (const auto memo = state_->memo.lock())
        memo->erase(subject);
}

} // namespace cv::ocl4dnn_ext
