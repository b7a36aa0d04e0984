// Softmax along a line; lines.h has the tunables.
// Defines:
//   LOGARITHMIC  gives the logarithm
#include "ops/lines/lines.h"

LINE_KERNEL softmax(SOURCE source, __global float* arena, LineArguments arguments) {
    BEGIN_TEAM;
    const Share share = ownShare(arguments);
    float maximum = -INFINITY;
    for (int i = share.first; i < share.end; i += TEAM)
        maximum = fmax(maximum, loadFromLine(source, arguments, share, i));
    maximum = teamMaximum(maximum);

    float sum = 0;
    for (int i = share.first; i < share.end; i += TEAM)
        sum += exp(loadFromLine(source, arguments, share, i) - maximum);
    sum = teamSum(sum);

    for (int i = share.first; i < share.end; i += TEAM) {
        const float shifted = loadFromLine(source, arguments, share, i) - maximum;
        storeInLine(arena, arguments, share, i, LOGARITHMIC ? shifted - log(sum) : exp(shifted) / sum);
    }
}
