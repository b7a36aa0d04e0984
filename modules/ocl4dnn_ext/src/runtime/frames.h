// The arguments of preprocess.cl, which the host includes too.
#ifndef OCL4DNN_FRAMES_H
#define OCL4DNN_FRAMES_H

#include "device/divisor.h"

enum { MOST_FRAMES = 8 };

// Dense, with interleaved channels, at `offset` bytes.
typedef struct { // NOLINT(modernize-use-using)
    int offset, width, height, channels;
} FrameLayout;

typedef struct { // NOLINT(modernize-use-using)
    FrameLayout frames[MOST_FRAMES];
    int outputOffset;
    Divisor width;
    int height, channels;
    int swapsRedAndBlue;
    float scale, means[3];
} PreprocessArguments;

#endif
