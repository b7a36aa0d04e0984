#ifndef OCL4DNN_ATTENTION_H
#define OCL4DNN_ATTENTION_H

#include "attention_arguments.h"
#include "ops/elementwise/expression.h"

INLINE int startOf(MatrixLayout layout, int image, int head) {
    return layout.offset + image * layout.imageStride + head * layout.headStride;
}

// While every key is masked there is no maximum to subtract.
INLINE Vector shiftFor(Vector maximum) {
    return maximum == -INFINITY ? (Vector)0 : maximum;
}

#endif
