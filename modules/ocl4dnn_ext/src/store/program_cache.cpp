#include "program_cache.hpp"

#include "bundle.hpp"
#include "common/digest.hpp"
#include "entry_folder.hpp"

namespace cv::ocl4dnn_ext {
namespace {

namespace fs = std::filesystem;

std::string headingOf(const DeviceIdentity& device, const std::string& key) {
    return field("device", device.name) + field("driver", device.driver) + field("key", key);
}

std::string fileNameOf(const std::string& heading) {
    return digestOf(heading) + ".bin";
}

} // namespace

struct ProgramCache::State {
    State(const fs::path& cacheFolder, DeviceIdentity identity, std::uintmax_t limit)
        : folder(cacheFolder, programFormat, {limit}), device(std::move(identity)) {}

    EntryFolder folder;
    DeviceIdentity device;
};

ProgramCache::ProgramCache(const fs::path& cacheFolder, DeviceIdentity device, std::uintmax_t folderBytes)
    : state_(std::make_shared<State>(cacheFolder, std::move(device), folderBytes)) {}

std::optional<std::vector<unsigned char>> ProgramCache::load(const std::string& key) const {
    const std::string heading = headingOf(state_->device, key);
    const std::string name = fileNameOf(heading);
    std::optional<std::vector<unsigned char>> binary;
    state_->folder.read(name, [&](std::string_view body) {
        if (body.substr(0, heading.size()) != heading)
            throw UnusableFile(UnusableFile::Cause::Foreign, "it is for another device, driver or program");
        binary.emplace(body.begin() + heading.size(), body.end());
    });
    return binary;
}

void ProgramCache::store(const std::string& key, const std::vector<unsigned char>& binary) const {
    const std::string heading = headingOf(state_->device, key);
    state_->folder.write(fileNameOf(heading), heading + std::string(binary.begin(), binary.end()));
}

std::optional<PrebuiltProgram> ProgramCache::prebuilt(const ProgramSource& source) const {
    if (const Bytes* binary = bundle_ ? bundle_->binaryOf(source) : nullptr)
        return PrebuiltProgram{*binary, bundle_->digest, bundle_->driver};
    return std::nullopt;
}

} // namespace cv::ocl4dnn_ext
