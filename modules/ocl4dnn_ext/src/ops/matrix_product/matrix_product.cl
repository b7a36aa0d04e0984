// Products of two tensors' matrices, with any strides. A work-group computes one square tile of one product.
// Tunables:
//   SIDE   work-items along each side of the tile
//   BLOCK  outputs along each side for one work-item; they lie SIDE apart
// Defines:
//   LEFT_HALF, RIGHT_HALF, OUTPUT_HALF  which tensors hold halves
#include "compiler/layer_arguments.h"
#include "device/common.h"

#define TILE (SIDE * BLOCK)
#define STEP 16
// The odd pitch spreads a column over local memory's banks.
#define PITCH (TILE + 1)

INLINE int startOf(MatrixLayout layout, int outer, int inner) {
    return layout.offset + outer * layout.outerStride + inner * layout.innerStride;
}

// Fills panel[STEP][PITCH], with zeros past the matrix. Neighbouring work-items go along the shorter stride.
INLINE void loadPanel(__local float* panel, SOURCE source, int start, int2 strides, int2 sizes, bool isHalf) {
    for (uint i = get_local_id(0); i < STEP * TILE; i += GROUP_SIZE) {
        const int2 at = strides.x < strides.y ? (int2)(i % STEP, i / STEP) : (int2)(i / TILE, i % TILE);
        const bool isInside = at.x < sizes.x && at.y < sizes.y;
        panel[at.x * PITCH + at.y] =
            isInside ? loadScalar(source, start + at.x * strides.x + at.y * strides.y, isHalf) : 0;
    }
}

KERNEL matrix_product(SOURCE source, __global float* arena, MatrixProductArguments arguments) {
    __local float leftPanel[STEP * PITCH];
    __local float rightPanel[STEP * PITCH];
    const MatrixLayout left = arguments.left;
    const MatrixLayout right = arguments.right;
    const MatrixLayout output = arguments.output;
    int outer = get_group_id(0);
    const int firstColumn = peel(&outer, arguments.columnTiles) * TILE;
    const int firstRow = peel(&outer, arguments.rowTiles) * TILE;
    const int inner = peel(&outer, arguments.inner);
    const int leftStart = startOf(left, outer, inner) + firstRow * left.rowStride;
    const int rightStart = startOf(right, outer, inner) + firstColumn * right.columnStride;
    const int ownRow = get_local_id(0) / SIDE;
    const int ownColumn = get_local_id(0) % SIDE;

    float sums[BLOCK * BLOCK] = {0};
    for (int done = 0; done < arguments.depth; done += STEP) {
        loadPanel(leftPanel, source, leftStart + done * left.columnStride, (int2)(left.columnStride, left.rowStride),
                  (int2)(arguments.depth - done, arguments.rows - firstRow), LEFT_HALF);
        loadPanel(rightPanel, source, rightStart + done * right.rowStride, (int2)(right.rowStride, right.columnStride),
                  (int2)(arguments.depth - done, arguments.columns - firstColumn), RIGHT_HALF);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < STEP; ++k) {
            UNROLL
            for (int i = 0; i < BLOCK * BLOCK; ++i)
                sums[i] += leftPanel[k * PITCH + ownRow + i / BLOCK * SIDE] *
                           rightPanel[k * PITCH + ownColumn + i % BLOCK * SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    UNROLL
    for (int i = 0; i < BLOCK * BLOCK; ++i) {
        const int row = firstRow + ownRow + i / BLOCK * SIDE;
        const int column = firstColumn + ownColumn + i % BLOCK * SIDE;
        if (row < arguments.rows && column < arguments.columns)
            storeScalar(arena, startOf(output, outer, inner) + row * output.rowStride + column * output.columnStride,
                        OUTPUT_HALF, sums[i]);
    }
}
