#include "text.hpp"

#include <opencv2/core.hpp>

#include <iostream>
#include <sstream>

namespace tool {

std::string oneLine(const std::string& text) {
    std::istringstream lines(text);
    std::vector<std::string> parts;
    // OpenCV starts each line of a long message with '>'.
    for (std::string line; std::getline(lines, line);)
        if (const size_t start = line.find_first_not_of("> "); start != std::string::npos)
            parts.push_back(line.substr(start));
    return joined(parts, " ");
}

std::string messageOf(const std::exception& error) {
    const auto* fromOpenCV = dynamic_cast<const cv::Exception*>(&error);
    if (!fromOpenCV)
        return oneLine(error.what());
    if (fromOpenCV->code == cv::Error::StsAssert)
        return "OpenCV's " + fromOpenCV->func + " requires " + oneLine(fromOpenCV->err);
    return oneLine(fromOpenCV->err);
}

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
    std::string text;
    for (size_t index = 0; index < parts.size(); ++index)
        text += (index == 0 ? "" : separator) + parts[index];
    return text;
}

std::string counted(size_t count, const std::string& noun) {
    return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

void printTable(const std::vector<Row>& rows, size_t numericColumns) {
    std::vector<size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    for (Row row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            std::string& cell = row[column];
            cell.insert(column < numericColumns ? 0 : cell.size(), widths[column] - cell.size(), ' ');
        }
        const std::string line = joined(row, "  ");
        std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    }
}

} // namespace tool
