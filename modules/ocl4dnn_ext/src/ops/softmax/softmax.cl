// Softmax along a line; lines.h has the tunables.
// Defines:
//   LOGARITHMIC  gives the logarithm
#include "ops/lines/lines.h"

LINE_KERNEL softmax(SOURCE source, __global float* arena, LineArguments arguments) {
    BEGIN_TEAM;
    const Share share = ownShare(arguments);
    const float maximum = teamMaximum(shareMaximum(source, arguments, share, 1));
    const float sum = teamSum(shareSum(source, arguments, share, EXPONENTIAL_OF_DEVIATION, maximum));
    for (int i = share.first; i < share.end; i += TEAM) {
        const float shifted = loadFromLine(source, arguments, share, i) - maximum;
        finishInLine(source, arena, arguments, share, i, LOGARITHMIC ? shifted - log(sum) : exp(shifted) / sum);
    }
}
