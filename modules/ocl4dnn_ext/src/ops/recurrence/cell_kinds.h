#ifndef OCL4DNN_CELL_KINDS_H
#define OCL4DNN_CELL_KINDS_H

enum CellKind { PLAIN_CELL, GRU_CELL, LSTM_CELL };

enum CellActivation { SIGMOID, TANH };

#endif
