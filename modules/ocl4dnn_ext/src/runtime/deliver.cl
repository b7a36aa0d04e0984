// Copies the arena's first quads to the host's memory. The stamp ahead of them shows whether the host sees what it
// wrote.
#include "device/common.h"

KERNEL deliver(SOURCE source, __global uint4* mailbox, int quads) {
#pragma unroll 4
    for (int i = get_local_id(0); i < quads; i += GROUP_SIZE)
        mailbox[1 + i] = ((const __global uint4*)source)[i];
    if (get_local_id(0) == 0)
        mailbox[0] = 1;
}
