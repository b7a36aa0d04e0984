// For kernels and the host. Every bit of the result depends on every bit of the argument.
#ifndef OCL4DNN_SCRAMBLE_H
#define OCL4DNN_SCRAMBLE_H

PURE unsigned scrambled(unsigned bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

PURE float noiseAt(unsigned number, unsigned salt, unsigned first, unsigned second) {
    const unsigned key = scrambled(scrambled(scrambled(salt) + first) + second);
    return (float)(scrambled(scrambled(number) + key) >> 8) * 0x1p-24F;
}

#endif
