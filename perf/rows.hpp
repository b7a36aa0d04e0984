// What the benchmark times.
#pragma once

#include "support/models.hpp"

#include <memory>

namespace perf {

enum class Timed {
    //! setInput plus forward, on the host's clock.
    Frame,
    //! The frame API, with a stream for each image of the batch.
    Detector,
    //! The DetectionOutput's steps, on the device's clock.
    DetectionOutput,
    //! From accelerate to the first result, in a new process.
    StartUp,
};

struct Row {
    std::string id;
    std::shared_ptr<support::Model> model;
    cv::Size size;
    int batch = 1;
    support::Accuracy accuracy = support::Accuracy::Fp32;
    bool subgroups = true;
    Timed timed = Timed::Frame;
    //! The row that this one is a multiple of, if any.
    std::string baseline;
};

//! Without test data, seeded topologies stand in where there is one and the other rows are left out.
std::vector<Row> allRows();

} // namespace perf
