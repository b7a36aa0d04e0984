// The arguments of preprocess.cl, which the host includes too.
#ifndef OCL4DNN_FRAMES_H
#define OCL4DNN_FRAMES_H

#include "compiler/arguments.h"

// NOLINTBEGIN(modernize-use-using, modernize-avoid-c-arrays)

enum { MOST_FRAMES = 8 };

// Dense, with interleaved channels, at `offset` bytes.
typedef struct {
    int offset, width, height, channels;
} FrameLayout;

typedef struct {
    FrameLayout frames[MOST_FRAMES];
    int outputOffset;
    Divisor width;
    int height, channels;
    int swapsRedAndBlue;
    float scale, means[3];
} PreprocessArguments;

// NOLINTEND(modernize-use-using, modernize-avoid-c-arrays)

#endif
