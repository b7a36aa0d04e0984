// Divides a line by its norm; lines.h has the tunables.
// Defines:
//   EUCLIDEAN  the power is 2
#include "ops/lines/lines.h"

LINE_KERNEL normalize_lines(SOURCE source, __global float* arena, LineArguments arguments, float power, float epsilon) {
    BEGIN_TEAM;
    const Share share = ownShare(arguments);
    const float sum = epsilon + teamSum(EUCLIDEAN ? shareSum(source, arguments, share, SQUARED_DEVIATION, 0)
                                                  : shareSum(source, arguments, share, POWER_OF_MAGNITUDE, power));
    const float factor = EUCLIDEAN ? rsqrt(sum) : pow(sum, -1 / power);
    for (int i = share.first; i < share.end; i += TEAM)
        finishInLine(source, arena, arguments, share, i, loadFromLine(source, arguments, share, i) * factor);
}
