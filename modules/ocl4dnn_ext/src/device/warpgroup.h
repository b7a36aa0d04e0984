// Hopper's matrix product, wgmma. Four subgroups, a warpgroup, multiply 64 rows from their registers by
// WARPGROUP_COLUMNS columns that lie in local memory. The depth is eight words, and each subgroup has 16 of the rows:
//
//   a[2 * h + r]         word (4 * h + laneSlot()), in row (laneColumn() + 8 * r)
//   sums[4 * j + 2 * r + c]  that row, column (8 * j + 2 * laneSlot() + c)
//   b                    [column / 8][BAND_QUADS quads], of which the first are [h][column % 8][4 words]
//
// A copy engine fills local memory. A Signal there counts arrivals and bytes, and flips its phase when it has them all.
//
//   initSignal(signal, arrivals)        one work-item; then all call publishSignals()
//   expectQuads(signal, quads)          arrives, and makes the phase wait for that much data too
//   beginBulkCopy(to, from, quads, signal)
//   arriveAsSubgroup(signal)            one arrival for all lanes
//   awaitSignal(signal, phase)          every work-item, since the emulation has a barrier there
//   awaitSignalAlone(signal, phase)     one work-item, for arrivals that all have made in an earlier turn
//   matrixAt(b)                         b as a product takes it; adding a number moves it on by that many quads
//   openProducts(), beginProduct(), closeProducts(), awaitProducts(sums)  a batch, which runs while the lanes go on
//   pinSums(sums)                       keeps the compiler from moving work on them past this, into a batch
#ifndef OCL4DNN_WARPGROUP_H
#define OCL4DNN_WARPGROUP_H

#include "matrix_instruction.h"

#define WARPGROUP_SIZE (4 * LANES)
#define WARPGROUP_ROWS 64
#define WARPGROUP_SUMS (WARPGROUP_COLUMNS / 2)
// Room for the operands of four instructions.
#define INSTRUCTION_QUADS 16
#define BAND_QUADS (4 * INSTRUCTION_QUADS)

typedef __local ulong* Signal;

#if LANES_EMULATED
#include "warpgroup_emulation.h"
#else
#include "warpgroup_hardware.h"
#endif

#endif
