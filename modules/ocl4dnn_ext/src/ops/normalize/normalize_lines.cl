// Divides a line by its norm, and scales it; lines.h has the tunables.
// Defines:
//   EUCLIDEAN  the power is 2
#include "ops/lines/lines.h"

LINE_KERNEL normalize_lines(SOURCE source, __global float* arena, LineArguments arguments, SOURCE scales) {
    BEGIN_TEAM;
    const Share share = ownShare(arguments);
    float sum = 0;
    for (int i = share.first; i < share.end; i += TEAM) {
        const float value = loadFromLine(source, arguments, share, i);
        sum += EUCLIDEAN ? value * value : pow(fabs(value), arguments.power);
    }
    sum = teamSum(sum) + arguments.epsilon;

    const float factor = EUCLIDEAN ? rsqrt(sum) : pow(sum, -1 / arguments.power);
    for (int i = share.first; i < share.end; i += TEAM) {
        int position = i;
        const float scale = scales[peel(&position, arguments.scales)];
        storeInLine(arena, arguments, share, i, loadFromLine(source, arguments, share, i) * factor * scale);
    }
}
