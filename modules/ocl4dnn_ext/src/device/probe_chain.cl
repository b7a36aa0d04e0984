// As a chain's stage that is repeated many times. Each turn adds one to what another work-group wrote in the last, over
// what the turn before that had left, so a stale cache or a missed wait shows in the sums.
#include "common.h"

KERNEL probe_chain(__global float* arena, int first, int count) {
    const int turn = get_global_offset(0);
    const int item = get_global_id(0);
    arena[first + (turn + 1) % 2 * count + item] = arena[first + turn % 2 * count + (item + 4099) % count] + 1;
}
