// activation(combination(first, second) + addend) over strided tensors, which also serves as every kind of copy.
// Tunables:
//   VECTOR  elements for each work-item along the innermost axis, where an input's stride must be 1 or 0
// Defines:
//   AXES, COMBINATION, HAS_ADDEND, ACTIVATION, and which tensors hold halves
#include "device/common.h"
#include "graph/activation.h"

INLINE int offsetAt(StridedLayout layout, const int* coordinates) {
    int offset = layout.offset;
    UNROLL
    for (int axis = 0; axis < AXES; ++axis)
        offset += coordinates[axis] * layout.strides[axis];
    return offset;
}

INLINE void load(float* values, SOURCE source, StridedLayout layout, const int* coordinates, bool isHalf) {
    const int offset = offsetAt(layout, coordinates);
    const bool repeats = VECTOR == 1 || layout.strides[0] == 0;
    writeFloats(repeats ? (Vector)loadScalar(source, offset, isHalf) : loadVector(source, offset, isHalf), 0, values);
}

KERNEL elementwise(SOURCE source, __global float* arena, ElementwiseArguments arguments) {
    int index = get_global_id(0);
    if (index >= arguments.count)
        return;
    int coordinates[AXES];
    UNROLL
    for (int axis = 0; axis < AXES; ++axis)
        coordinates[axis] = peel(&index, arguments.sizes[axis]);
    coordinates[0] *= VECTOR;

    float first[VECTOR];
    float second[VECTOR];
    float addend[VECTOR];
    load(first, source, arguments.first, coordinates, INPUT_HALF);
    if (COMBINATION != FIRST_ALONE)
        load(second, source, arguments.second, coordinates, SECOND_HALF);
    if (HAS_ADDEND)
        load(addend, source, arguments.addend, coordinates, ADDEND_HALF);
    UNROLL
    for (int i = 0; i < VECTOR; ++i) {
        float value = arguments.firstScale * first[i];
        if (COMBINATION != FIRST_ALONE)
            value = combined(COMBINATION, value, arguments.secondScale * second[i]);
        if (HAS_ADDEND)
            value += addend[i];
        first[i] = activated(ACTIVATION, value, arguments.activation.a, arguments.activation.b, arguments.activation.c);
    }
    storeVector(arena, offsetAt(arguments.output, coordinates), OUTPUT_HALF, readFloats(0, first));
}
