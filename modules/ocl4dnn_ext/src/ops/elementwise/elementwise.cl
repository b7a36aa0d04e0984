// An expression over strided tensors that broadcast. With none, it serves as every kind of copy and conversion.
// Tunables:
//   VECTOR  elements for each work-item along the output's innermost axis
// Defines:
//   INPUT_TYPE, INPUT_ACCESS  of the first input; the others are the expression's side inputs
#include "elements.h"

KERNEL elementwise(SOURCE source, __global float* arena, StridedLayout input, ElementArguments elements, int count) {
    const int number = get_global_id(0);
    if (number >= count)
        return;
    int coordinates[AXES];
    locateElements(coordinates, elements, number);
    finishElements(source, arena, elements, number,
                   loadAt(source, input, coordinates, VECTOR, INPUT_TYPE, INPUT_ACCESS));
}
