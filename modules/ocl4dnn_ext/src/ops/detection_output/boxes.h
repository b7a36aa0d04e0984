// Boxes are (left, top, right, bottom), built from scalars because Oclgrind crashes on a vector that is widened.
// A list is one class of one image.
#ifndef OCL4DNN_BOXES_H
#define OCL4DNN_BOXES_H

#include "detection_arguments.h"
#include "device/common.h"

INLINE float scoreOf(SOURCE source, DetectionArguments detection, int image, int label, int prior) {
    return source[detection.scoreOffset + (image * detection.priors + prior) * detection.classes + label];
}

INLINE float4 decodeBox(SOURCE source, DetectionArguments detection, int image, int label, int prior) {
    const int slot = image * detection.priors + prior;
    float4 delta =
        vload4(detection.sharesBoxes ? slot : slot * detection.classes + label, source + detection.boxOffset);
    const float4 anchor = vload4(prior, source + detection.priorOffset);
    if (detection.swapsXY)
        delta = delta.yxwz;
    if (detection.usesVariances)
        delta *= vload4(detection.priors + prior, source + detection.priorOffset);

    float4 box = anchor + delta;
    if (detection.centerSize) {
        const float2 size = anchor.zw - anchor.xy + detection.edge;
        const float2 center = delta.xy * size + (anchor.xy + size * 0.5F);
        const float2 halfSize = exp(delta.zw) * size * 0.5F;
        box = (float4)(center.x - halfSize.x, center.y - halfSize.y, center.x + halfSize.x, center.y + halfSize.y);
    }
    const float4 corner =
        (float4)(detection.clipRight, detection.clipBottom, detection.clipRight, detection.clipBottom);
    return detection.clips ? fmax(fmin(box, corner), 0) : box;
}

INLINE float areaOf(float4 box, float edge) {
    return (box.z - box.x + edge) * (box.w - box.y + edge);
}

// Where two boxes intersect, neither is inverted. Multiplying avoids a division, which OpenCL need not round exactly.
INLINE bool overlapsTooMuch(DetectionArguments detection, float4 a, float4 b) {
    const float4 common = (float4)(fmax(a.x, b.x), fmax(a.y, b.y), fmin(a.z, b.z), fmin(a.w, b.w));
    const float shared = areaOf(common, detection.edge);
    const float either = areaOf(a, detection.edge) + areaOf(b, detection.edge) - shared;
    return (common.z >= common.x) & (common.w >= common.y) & (shared > detection.overlapThreshold * either);
}

INLINE __global float4* keptBoxesOf(__global float* arena, DetectionArguments detection, int list) {
    return (__global float4*)(arena + detection.keptBoxOffset) + list * detection.keptPerClass;
}

INLINE __global float* keptScoresOf(__global float* arena, DetectionArguments detection, int list) {
    return arena + detection.keptScoreOffset + list * detection.keptPerClass;
}

INLINE __global int* keptCountOf(__global float* arena, DetectionArguments detection, int list) {
    return (__global int*)arena + detection.keptCountOffset + list;
}

#endif
