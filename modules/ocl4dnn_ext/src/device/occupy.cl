// Keeps the device busy for about `cycles`, so that the host can queue work behind it.
#include "common.h"

KERNEL occupy(__global float* result, int cycles) {
    float value = cycles;
    for (int cycle = 0; cycle < cycles; cycle += 4)
        value = value * 0.5F + 1;
    *result = value;
}
