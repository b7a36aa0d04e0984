#pragma once

#include <string_view>

//! Files of testdata/digits that are part of the program, so that it finds something with no download.
namespace ssd_detect::embedded {

std::string_view digitsProto();
std::string_view digitsModel();
std::string_view sceneJpeg();

} // namespace ssd_detect::embedded
