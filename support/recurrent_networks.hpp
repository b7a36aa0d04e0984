// Recurrent layers with seeded weights. Their inputs are [time][sample][depth].
#pragma once

#include "support/net_builder.hpp"

namespace support {

struct RecurrentSizes {
    int depth = 0;
    int units = 0;
    //! OpenCV's LSTM and GRU hold an initial state for each sample.
    int samples = 1;
    //! The initial states are seeded in (-initialRange, initialRange).
    double initialRange = 0.5;
};

//! These two take `bidirectional`, and the LSTM `use_peephole`, from `parameters`.
std::string addLstm(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                    const Parameters& parameters = {});
std::string addGru(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                   const Parameters& parameters = {});
//! Its second output is the hidden states. OpenCV's layer factory lacks the type, so this registers it.
std::string addRnn(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                   int outputs);

//! Convolutions and two bidirectional LSTMs, as in CRNN. Takes [samples][1][32][width] and ends in "prob", with 37
//! classes for every fourth column.
NetBuilder textRecognizer(int samples);

} // namespace support
