// The tool's commands, one file each. They return the exit status, and throw an error that is printed as one line.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tool {

struct DeviceArguments {
    std::string device;
    bool fp16 = false;
    bool noSubgroups = false;
};

struct ModelArguments : DeviceArguments {
    std::string model;
    std::string config;
    std::vector<std::string> shapes;
    bool strict = false;
};

struct FrameArguments {
    std::vector<std::string> files;
    std::vector<double> mean;
    double scale = 1;
    bool rgb = false;
};

struct TrainingArguments {
    std::string solver;
    std::string weights;
    std::string snapshot;
    double tuningSeconds = 0;
};

int train(const DeviceArguments& device, const TrainingArguments& arguments);
int tune(const ModelArguments& arguments, std::optional<double> budgetSeconds);
int profile(const ModelArguments& arguments, bool json);
int verify(const ModelArguments& arguments, const FrameArguments& frames);
int kernels(const ModelArguments& arguments, const std::optional<std::string>& profile, const std::string& folder);
std::vector<std::string> profileNames();
// Compiles the programs, unless `binariesFolder` has them.
int bundle(const ModelArguments& arguments, const std::string& file, const std::string& binariesFolder);

int cacheList();
int cacheClear(bool keepTuning);
int cacheExport(const std::string& file);
int cacheImport(const std::string& file);

// Returns only if the program cannot be started.
int runProgram(const std::vector<std::string>& command, bool strict);

// The figures are measured if the cache lacks them.
int devices(bool withFigures);
int doctor(const DeviceArguments& arguments, bool isFull);

} // namespace tool
