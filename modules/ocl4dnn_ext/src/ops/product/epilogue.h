// Turns a convolution's sums into stored outputs: scale, bias, residual and activation.
// Defines:
//   ACTIVATION                                 an ActivationKind
//   CLAMPS                                     a rectifier has bounds
//   TWO_OUTPUTS                                some columns go to a second tensor
//   SLOPES                                     each column has a slope for negative values
//   RESIDUAL                                   1 adds it before the activation, and 2 after
//   OUTPUT_HALF, SECOND_HALF, RESIDUAL_HALF    which tensors hold halves
//   WHOLE_VECTORS                              no vector of columns is misaligned, or straddles an end
#ifndef OCL4DNN_EPILOGUE_H
#define OCL4DNN_EPILOGUE_H

#include "device/common.h"
#include "graph/activation.h"

INLINE int offsetIn(PixelLayout layout, int image, int pixel) {
    return layout.offset + image * layout.imageStride + pixel * layout.pixelStride;
}

INLINE Address outputAt(Epilogue epilogue, int image, int pixel, int column) {
    const bool isFirst = !TWO_OUTPUTS || column < epilogue.firstColumns;
    const Address output = {isFirst ? offsetIn(epilogue.first, image, pixel) + column
                                    : offsetIn(epilogue.second, image, pixel) + column - epilogue.firstColumns,
                            isFirst ? OUTPUT_HALF : SECOND_HALF};
    return output;
}

INLINE Vector activatedVector(Vector x, ActivationArguments arguments) {
#if ACTIVATION == 0
    x = x < 0 ? arguments.a * x : x;
    if (!CLAMPS)
        return x;
    x = x < arguments.b ? (Vector)arguments.b : x;
    return x > arguments.c ? (Vector)arguments.c : x;
#else
    float values[VECTOR];
    writeFloats(x, 0, values);
    for (int i = 0; i < VECTOR; ++i)
        values[i] = activated(ACTIVATION, values[i], arguments.a, arguments.b, arguments.c);
    return readFloats(0, values);
#endif
}

INLINE void finishScalar(SOURCE source, __global float* arena, SOURCE biases, Epilogue epilogue, int image, int pixel,
                         int column, float value) {
    const float residual =
        RESIDUAL ? loadScalar(source, offsetIn(epilogue.residual, image, pixel) + column, RESIDUAL_HALF) : 0;
    if (RESIDUAL == 1)
        value += residual;
    if (SLOPES)
        value = combined(NEGATIVE_SLOPE, value, biases[epilogue.slopeOffset + column]);
    value = activated(ACTIVATION, value, epilogue.activation.a, epilogue.activation.b, epilogue.activation.c);
    if (RESIDUAL == 2)
        value += residual;
    const Address output = outputAt(epilogue, image, pixel, column);
    storeScalar(arena, output.offset, output.isHalf, value);
}

// Loaded ahead of the sums, so that no store waits for it. The host pads the biases by a whole vector.
INLINE Vector biasAt(SOURCE biases, Epilogue epilogue, int column, int endColumn) {
    const int offset = epilogue.biasOffset + (column < endColumn ? column : 0);
    return WHOLE_VECTORS ? loadVector(biases, offset, false) : readFloats(0, biases + offset);
}

// Stores the columns from `column` that come before `endColumn`.
INLINE void finishVector(SOURCE source, __global float* arena, SOURCE biases, Epilogue epilogue, int image, int pixel,
                         int column, int endColumn, Vector sums, Vector bias) {
    Vector value = sums * epilogue.scale + bias;
#if WHOLE_VECTORS
    if (column >= endColumn)
        return;
    const Vector residual =
        RESIDUAL ? loadVector(source, offsetIn(epilogue.residual, image, pixel) + column, RESIDUAL_HALF) : (Vector)0;
    if (RESIDUAL == 1)
        value += residual;
    if (SLOPES)
        value = value < 0 ? value * loadVector(biases, epilogue.slopeOffset + column, false) : value;
    value = activatedVector(value, epilogue.activation);
    if (RESIDUAL == 2)
        value += residual;
    const Address output = outputAt(epilogue, image, pixel, column);
    storeVector(arena, output.offset, output.isHalf, value);
#else
    float values[VECTOR];
    writeFloats(value, 0, values);
#if VECTOR <= 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR; ++i)
        if (column + i < endColumn)
            finishScalar(source, arena, biases, epilogue, image, pixel, column + i, values[i]);
#endif
}

#endif
