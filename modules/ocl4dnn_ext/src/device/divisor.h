// Kernels and the host both include the headers that hold argument blocks, so every member of one is four bytes wide.
// Offsets and strides count elements from the start of the arena.
#ifndef OCL4DNN_DIVISOR_H
#define OCL4DNN_DIVISOR_H

// Divides by multiplying.
typedef struct { // NOLINT(modernize-use-using)
    int value;
    unsigned int multiplier;
    int shift;
} Divisor;

#endif
