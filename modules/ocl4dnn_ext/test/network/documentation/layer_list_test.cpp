// docs/layers.md lists the types that the front end imports, and no others.
#include "readers/opencv/import_graph.hpp"
#include "readers/opencv/layer_records.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

namespace cv::ocl4dnn_ext {
namespace {

// The words in backticks in the first column of each table.
std::vector<std::string> documentedTypes() {
    std::istringstream page(support::readText(support::sourcePath("docs/layers.md")));
    std::vector<std::string> types;
    for (std::string line; std::getline(page, line);) {
        if (line.rfind("| `", 0) != 0)
            continue;
        std::istringstream cell(line.substr(0, line.find('|', 1)));
        for (std::string gap, type; std::getline(cell, gap, '`') && std::getline(cell, type, '`');)
            types.push_back(type);
    }
    std::sort(types.begin(), types.end());
    return types;
}

TEST(LayerList, IsTheFrontEnds) {
    EXPECT_EQ(documentedTypes(), supportedTypes());
}

// An importer never sees a layer whose parameters were not recorded.
TEST(LayerList, HasOnlyRecordedTypes) {
    for (const std::string& type : supportedTypes())
        EXPECT_TRUE(isRecordedType(type)) << type;
}

} // namespace
} // namespace cv::ocl4dnn_ext
