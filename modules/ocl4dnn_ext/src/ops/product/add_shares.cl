// Adds up the partial sums that the work-groups of a shared product have left, in a fixed order, and finishes them.
// A work-item takes four columns of one row.
//   input  [share][row][column], with the bias in the first share
#include "product.h"

KERNEL add_shares(PRODUCT_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const WindowLayout shares = problem.window;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), 1, VECTOR);
    const int first = shares.offset + min(tile.row, problem.rows - 1) * shares.xStride + tile.column;
    AWAIT_INPUTS;
    Vector sums = 0;
#pragma unroll 4
    for (int share = 0; share < shares.inputHeight; ++share)
        sums += loadVector(source, first + share * shares.yStride, false);
    finishInTile(source, arena, problem, tile, 0, 0, sums, 0);
}
