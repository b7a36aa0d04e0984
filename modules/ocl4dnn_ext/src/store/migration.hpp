// Reads tuning and bundles in the words of release 0.2, which numbered what now has a name and knew a family's version
// only by a hash of its source. The files stay as they are, so that both releases can share them.
#pragma once

#include <string>

namespace cv::ocl4dnn_ext {

// Each returns today's text unchanged.
std::string migratedOperation(const std::string& operation);
std::string migratedConfiguration(const std::string& configuration);
std::string migratedSource(const std::string& source);

// The `source` of a tuning entry that was measured on this version of its family.
std::string sourceOfVersion(int version);

} // namespace cv::ocl4dnn_ext
