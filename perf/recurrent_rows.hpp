// DeepBench's 34 recurrent shapes. The input is as wide as the hidden state.
#pragma once

#include "support/net_builder.hpp"

namespace perf {

struct RecurrentRow {
    //! "lstm", "vanilla", or "vanilla+output" with the product that OpenCV's RNN ends in.
    std::string type;
    int hidden = 0;
    int batch = 0;
    int steps = 0;

    //! "lstm-512-16"
    std::string id() const;
    //! Rows that differ only in their batch have the same weights. The layer to ask for is "result".
    support::NetBuilder network() const;
};

std::vector<RecurrentRow> recurrentRows();

} // namespace perf
