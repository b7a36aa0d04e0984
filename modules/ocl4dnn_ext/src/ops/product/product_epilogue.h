// Turns a product's sums into stored outputs: a scale, a bias, and then the epilogue.
// Defines:
//   TWO_OUTPUTS               some columns go to a second tensor
//   OUTPUT_HALF, SECOND_HALF  which tensors hold halves
//   WHOLE_VECTORS             no vector of columns is misaligned, or straddles an end
//   POOLED                    the sums are activated and pooled, as fused_pooling.hpp says, ahead of the epilogue
//   and those of expression.h
#ifndef OCL4DNN_PRODUCT_EPILOGUE_H
#define OCL4DNN_PRODUCT_EPILOGUE_H

#include "ops/elementwise/expression.h"
#include "product_arguments.h"

INLINE int offsetIn(PixelLayout layout, int image, int pixel) {
    return layout.offset + image * layout.imageStride + pixel * layout.pixelStride;
}

typedef struct {
    int offset, isHalf;
} Destination;

INLINE Destination outputAt(Epilogue epilogue, int image, int pixel, int column) {
    const bool isFirst = !TWO_OUTPUTS || column < epilogue.firstColumns;
    const Destination output = {isFirst ? offsetIn(epilogue.first, image, pixel) + column
                                        : offsetIn(epilogue.second, image, pixel) + column - epilogue.firstColumns,
                                isFirst ? OUTPUT_HALF : SECOND_HALF};
    return output;
}

// Loaded ahead of the sums, so that no store waits for it. The host pads the biases by a whole vector.
INLINE Vector biasAt(SOURCE biases, Epilogue epilogue, int column, int endColumn) {
    const int offset = epilogue.biasOffset + (column < endColumn ? column : 0);
    return WHOLE_VECTORS ? loadVector(biases, offset, false) : readFloats(0, biases + offset);
}

// Both as pooling.cl takes a maximum, which passes over NaN.
#define NOTHING_POOLED ((Vector)-INFINITY)

INLINE Vector largerOf(Vector largest, Vector value) {
    return value > largest ? value : largest;
}

INLINE Vector pooledWith(Vector largest, Epilogue epilogue, Vector sums, Vector bias) {
    const RectifierArguments activation = epilogue.beforePooling;
    return largerOf(
        largest, clipped(leakyRelu(sums * epilogue.scale + bias, activation.slope), activation.low, activation.high));
}

// Stores the columns from `column` that come before `endColumn`. Pooled sums have had their scale and bias.
INLINE void finishVector(SOURCE source, __global float* arena, Epilogue epilogue, int image, int pixel, int column,
                         int endColumn, Vector sums, Vector bias) {
    if (column >= endColumn)
        return;
    const int coordinates[AXES] = {column, pixel, image};
    const Vector value =
        evaluated(source, epilogue.expression, coordinates, WHOLE_VECTORS ? VECTOR : endColumn - column,
                  POOLED ? sums : sums * epilogue.scale + bias);
#if WHOLE_VECTORS
    const Destination output = outputAt(epilogue, image, pixel, column);
    storeVector(arena, output.offset, output.isHalf, value);
#else
    float values[VECTOR];
    writeFloats(value, 0, values);
#if VECTOR <= 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR; ++i) {
        const Destination output = outputAt(epilogue, image, pixel, column + i);
        if (column + i < endColumn)
            storeScalar(arena, output.offset, output.isHalf, values[i]);
    }
#endif
}

#endif
