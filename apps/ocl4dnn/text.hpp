#pragma once

#include <exception>
#include <string>
#include <vector>

namespace tool {

std::string oneLine(const std::string& text);

// One line, without the source position that a cv::Exception adds.
std::string messageOf(const std::exception& error);

std::string joined(const std::vector<std::string>& parts, const std::string& separator);

// "1 file", "2 files".
std::string counted(size_t count, const std::string& noun);

using Row = std::vector<std::string>;

// Aligns the first `numericColumns` to the right, and the others to the left.
void printTable(const std::vector<Row>& rows, size_t numericColumns = 0);

} // namespace tool
