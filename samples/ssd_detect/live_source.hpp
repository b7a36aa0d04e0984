#pragma once

#include "source.hpp"

namespace ssd_detect {

// A live source must open at the start. From then on it keeps only its newest frame, and reconnects for ever.

std::unique_ptr<Source> openCamera(int number);
std::unique_ptr<Source> openCamera(const std::string& devicePath);

//! A URL whose video has a known length is played as a file is, with no frame dropped.
std::unique_ptr<Source> openStream(const std::string& url);

} // namespace ssd_detect
