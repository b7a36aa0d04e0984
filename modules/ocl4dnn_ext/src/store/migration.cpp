#include "migration.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <vector>

namespace cv::ocl4dnn_ext {
namespace {

using Words = std::vector<std::string>;

bool isNumber(const std::string& word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
}

// "1x8x8x4" in "f16:1x8x8x4/512x64x8x1".
std::string shapeIn(const std::string& operand) {
    const size_t colon = operand.find(':');
    return colon == std::string::npos ? "" : operand.substr(colon, operand.find('/') - colon);
}

template <size_t Count>
void nameTheKind(Words& task, const std::array<const char*, Count>& names) {
    for (size_t kind = 0; kind < Count; ++kind)
        if (task[1] == std::to_string(kind))
            task[1] = names[kind];
}

// An epilogue's functions have little bearing on which configuration is quickest, and are no longer part of the key.
void dropEpilogue(Words& task) {
    const auto from = std::find(task.begin(), task.end(), "from");
    task.erase(std::find(task.begin(), from, "activation"), from);
}

// Nor are side inputs that broadcast.
void dropBroadcasts(Words& task) {
    const auto to = std::find(task.begin(), task.end(), "to");
    if (to - task.begin() < 3 || to + 1 >= task.end())
        return;
    const auto broadcasts = [&](const std::string& input) { return shapeIn(input) != shapeIn(to[1]); };
    task.erase(std::remove_if(task.begin() + 3, to, broadcasts), to);
}

void migrate(Words& task) {
    dropEpilogue(task);
    if (task.size() < 2)
        return;
    if (task[0] == "elementwise" && isNumber(task[1])) {
        task.erase(task.begin() + 1);
        dropBroadcasts(task);
    } else if (task[0] == "pooling") {
        nameTheKind(task, std::array{"maximum", "index", "sum", "average"});
    } else if (task[0] == "region") {
        nameTheKind(task, std::array{"logistic", "softmax", "activated"});
    }
}

} // namespace

std::string migratedOperation(const std::string& operation) {
    std::vector<Words> tasks(1);
    std::istringstream text(operation);
    for (std::string word; text >> word;) {
        if (word == "&")
            tasks.emplace_back();
        else
            tasks.back().push_back(word);
    }
    std::string migrated;
    for (Words& task : tasks) {
        migrate(task);
        migrated += &task == &tasks.front() ? "" : " &";
        for (const std::string& word : task)
            migrated += (migrated.empty() ? "" : " ") + word;
    }
    return migrated;
}

std::string migratedConfiguration(const std::string& configuration) {
    const std::string family = configuration.substr(0, configuration.find(' '));
    const std::string tunables = configuration.substr(family.size());
    return (family == "lanes" ? "subgroup" : family == "winograd_lanes" ? "winograd_subgroup" : family) + tunables;
}

std::string migratedSource(const std::string& source) {
    const bool isHash = source.size() == 16 && source.find_first_not_of("0123456789abcdef") == std::string::npos;
    return isHash ? sourceOfVersion(1) : source;
}

std::string sourceOfVersion(int version) {
    return "version " + std::to_string(version);
}

} // namespace cv::ocl4dnn_ext
