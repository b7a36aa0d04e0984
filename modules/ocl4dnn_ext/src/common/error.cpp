#include "error.hpp"

#include "recently_used.hpp"

#include <opencv2/core.hpp>
#include <opencv2/core/utils/logger.hpp>

#include <mutex>

namespace cv::ocl4dnn_ext {

void fail(const std::string& message) {
    throw Exception(Error::StsError, message, "ocl4dnn_ext", "", 0);
}

void logWarning(const std::string& message) {
    // CV_LOG_WARNING would put this file's name and line before the message.
    namespace logging = utils::logging;
    if (logging::getLogLevel() >= logging::LOG_LEVEL_WARNING)
        logging::internal::writeLogMessage(logging::LOG_LEVEL_WARNING, ("ocl4dnn_ext: " + message).c_str());
}

void logWarningOnce(const std::string& message) {
    static std::mutex mutex;
    static auto& said = *new RecentlyUsed<>(1024);
    const std::lock_guard lock(mutex);
    if (said.insert(message))
        logWarning(message);
}

} // namespace cv::ocl4dnn_ext
