// Where a device gets built programs from, and leaves those that it builds.
#pragma once

#include "program_source.hpp"

#include <optional>

namespace cv::ocl4dnn_ext {

using Bytes = std::vector<unsigned char>;

// A binary that was built elsewhere. It comes before all others, and is never built from source.
struct PrebuiltProgram {
    const Bytes& binary;
    std::string origin; // differs for any two collections of them
    std::string driver; // that it was built for
};

class ProgramStore {
public:
    virtual ~ProgramStore() = default;

    // `key` is a digest of the source and the build options.
    virtual std::optional<Bytes> load(const std::string& key) const = 0;
    virtual void store(const std::string& key, const Bytes& binary) const = 0;

    virtual bool hasPrebuiltPrograms() const = 0;
    virtual std::optional<PrebuiltProgram> prebuilt(const ProgramSource& source) const = 0;
};

} // namespace cv::ocl4dnn_ext
