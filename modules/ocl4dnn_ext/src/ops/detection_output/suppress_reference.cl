// The simplest non-maximum suppression: one work-item for each list, which searches afresh for each candidate.
#include "boxes.h"

KERNEL suppress_reference(SOURCE source, __global float* arena, DetectionArguments detection) {
    const int list = get_global_id(0);
    const int image = list / detection.classes;
    const int label = list % detection.classes;
    const int candidates = label == detection.backgroundClass ? 0 : detection.candidatesPerClass;
    __global float4* keptBoxes = keptBoxesOf(arena, detection, list);

    int kept = 0;
    float lastScore = INFINITY;
    int lastPrior = -1;
    for (int examined = 0; examined < candidates && kept < detection.keptPerClass; ++examined) {
        float bestScore = detection.scoreThreshold;
        int bestPrior = -1;
        for (int prior = 0; prior < detection.priors; ++prior) {
            const float score = scoreOf(source, detection, image, label, prior);
            if (score > bestScore && (score < lastScore || (score == lastScore && prior > lastPrior))) {
                bestScore = score;
                bestPrior = prior;
            }
        }
        if (bestPrior < 0)
            break;
        lastScore = bestScore;
        lastPrior = bestPrior;

        const float4 box = decodeBox(source, detection, image, label, bestPrior);
        bool survives = true;
        for (int other = 0; other < kept && survives; ++other)
            survives = !overlapsTooMuch(detection, keptBoxes[other], box);
        if (survives) {
            keptBoxes[kept] = box;
            keptScoresOf(arena, detection, list)[kept++] = bestScore;
        }
    }
    *keptCountOf(arena, detection, list) = kept;
}
