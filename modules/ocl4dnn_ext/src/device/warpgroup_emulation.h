// warpgroup.h for any device. Copies and products are complete when they begin, and barriers stand in for signals.
#ifndef OCL4DNN_WARPGROUP_EMULATION_H
#define OCL4DNN_WARPGROUP_EMULATION_H

#define initSignal(signal, arrivals)
#define publishSignals()
#define expectQuads(signal, quads)
#define arriveAsSubgroup(signal)
#define awaitSignal(signal, phase) barrier(CLK_LOCAL_MEM_FENCE)
#define awaitSignalAlone(signal, phase)
#define pinSums(sums)
#define openProducts()
#define closeProducts()
#define awaitProducts(sums)

typedef const __local uint4* Matrix;
#define matrixAt(b) (b)

INLINE void beginBulkCopy(__local uint4* to, const __global uint4* from, int quads, Signal signal) {
    for (int i = 0; i < quads; ++i)
        to[i] = from[i];
}

INLINE void beginProduct(Subgroups subgroups, int format, bool adds, float* sums, const uint* a, Matrix b) {
    __local uint* lanes = subgroups + (get_local_id(0) - laneNumber()) * EXCHANGED_WORDS;
    for (int i = 0; i < WORDS_OF_A; ++i)
        lanes[laneNumber() * EXCHANGED_WORDS + i] = a[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < WARPGROUP_SUMS; ++i) {
        const __local uint* column = (const __local uint*)(b + i / 4 * BAND_QUADS + sumColumn(i % 2));
        float sum = adds ? sums[i] : 0;
        for (int word = 0; word < DEPTH_WORDS; ++word)
            sum += wordProduct(format, wordOfLane(lanes, laneColumn(), word % 4, word / 4 * 2 + i / 2 % 2),
                               column[word / 4 * 32 + word % 4]);
        sums[i] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#endif
