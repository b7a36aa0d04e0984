// A kernel family says which configurations it offers for a job, and turns one of them into launches.
#pragma once

#include "device/device.hpp"
#include "graph/job.hpp"
#include "store/origin.hpp"

#include <map>

namespace cv::ocl4dnn_ext {

// A read-only buffer. Equal keys mean equal contents, which are only made on demand.
struct DeviceData {
    std::string key;
    size_t bytes = 0;
    std::function<Bytes()> contents;
    bool holdsWeights = true; // or else a small table, which may depend on the input's size
};

using Argument = std::variant<Arena, DeviceData, Bytes>;

// Names the parts of a program that a launch reaches and another launch of it may not, such as a partial tile. A
// program is checked again only for a job that reaches a new one.
class CodePaths {
public:
    CodePaths() = default;
    // Those for which the condition holds.
    CodePaths(std::initializer_list<std::pair<std::string, bool>> paths);

    CodePaths& add(const CodePaths& more);
    const std::vector<std::string>& names() const { return names_; }

private:
    std::vector<std::string> names_;
};

struct Launch {
    ProgramSource program;
    std::int64_t workGroups = 0;
    std::vector<Argument> arguments;
    CodePaths codePaths;
    int repeats = 1; // these two as a Kernel's
    int parts = 1;
    bool readsItsNumber = false; // from its global offset, so it cannot have parts
    // About how many a work-item needs. If it is set, the launch may become a stage of a chain. Its kernel must then
    // take a table that holds no weights as a TABLE, declare local memory only as arrays, have barriers only if it has
    // local memory, and never ask for the launch's size.
    int registers = 0;

    static constexpr int usualRegisters = 64;

    Launch&& chainable(int neededRegisters = usualRegisters) && {
        registers = neededRegisters;
        return std::move(*this);
    }
};

struct Recipe {
    std::vector<Launch> launches;
    size_t scratchBytes = 0;

    std::vector<ProgramSource> programs() const;
    std::vector<const DeviceData*> data() const;
    size_t dataBytes() const;
};

struct Family;

// Values for a family's tunables.
struct Configuration {
    Defines tunables;
    double microseconds = 0; // as tuning measured, or else as the cost model estimates
    const Family* family = nullptr;
    Origin origin = Origin::CostModel;
    mutable std::shared_ptr<const Recipe> keptOutline;

    // As reports show it and the cache stores it.
    std::string text() const;
    Recipe recipe(const Job& job, const DeviceTraits& traits) const;
    // The recipe for the very job that this was offered for, before the job has its place in the arena. It is made
    // once, and tells the programs, the code paths and the sizes.
    const Recipe& outline(const Job& job, const DeviceTraits& traits) const;
};

struct Family {
    std::string name;
    // Gives tunables and estimates. Empty for a job that the family does not support.
    std::function<std::vector<Configuration>(const Job&, const DeviceTraits&)> offer;
    std::function<Recipe(const Job&, const Defines& tunables, const DeviceTraits&)> recipe;
    // Raise it when a change moves the best values of the tunables. Tuning of other versions then counts as outdated.
    int version = 1;
    // All its configurations for a job pack the weights alike, which spares a new input size most of their recipes.
    bool hasOneLayout = false;
};

// The estimate of a kernel that serves only when all others are barred.
inline constexpr double lastResort = 1e18;

// Each operation's families.
using FamilyTable = std::map<const Definition*, std::vector<Family>>;

// Every configuration for a job, by ascending estimate. The simplest kernel comes last.
std::vector<Configuration> configurationsFor(const Job& job, const FamilyTable& families, const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
