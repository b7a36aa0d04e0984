// Evaluates an epilogue on a vector of results. Its constants are arguments, so expressions of one form share a
// program. Defines:
//   EXPRESSION  such as leakyRelu(plus(result,SIDE(0,1,ADJACENT)),CONSTANT(0)), in the functions of functions.h
//   AXES        coordinates that locate an element of a side input
#ifndef OCL4DNN_EXPRESSION_H
#define OCL4DNN_EXPRESSION_H

#include "device/common.h"
#include "expression_arguments.h"

typedef Vector Real;
#define PURE INLINE
#include "graph/functions.h"

INLINE int offsetAt(StridedLayout layout, const int* coordinates) {
    int offset = layout.offset;
    UNROLL
    for (int axis = 0; axis < AXES; ++axis)
        offset += coordinates[axis] * layout.strides[axis];
    return offset;
}

// Only the first `count` elements need exist; the others repeat the last of those.
INLINE Vector loadElements(SOURCE source, int offset, int stride, int count, int type, int access) {
    if (VECTOR == 1 || access == REPEATED)
        return (Vector)loadScalar(source, offset, type);
    if (access == ADJACENT)
        return loadVector(source, offset, type);
    float values[VECTOR];
    UNROLL
    for (int i = 0; i < VECTOR; ++i)
        values[i] = loadScalar(source, offset + min(i, count - 1) * stride, type);
    return readFloats(0, values);
}

INLINE Vector loadAt(SOURCE source, StridedLayout layout, const int* coordinates, int count, int type, int access) {
    return loadElements(source, offsetAt(layout, coordinates), layout.strides[0], count, type, access);
}

#define CONSTANT(number) ((Vector)arguments.constants[number])
#define SIDE(number, type, access) loadAt(source, arguments.sides[number], coordinates, count, type, access)
// For a value that is used more than once.
#define SAVE(number, value) (saved[number] = (value))
#define SAVED(number) saved[number]

INLINE Vector evaluated(SOURCE source, ExpressionArguments arguments, const int* coordinates, int count,
                        Vector result) {
    Vector saved[SAVED_VALUES + 1];
    return EXPRESSION;
}

#endif
