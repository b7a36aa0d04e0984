// Lets an ordinary kernel run as a stage of chain.cl. chain_source.cpp makes a function of it, and gives that and each
// of its helpers a first parameter `here`, from which the macros at the end answer.
//
// A chain's work-group holds several of a stage's smaller ones side by side.
// Defines:
//   CHAIN_SIZE   work-items in the chain's work-group
//   TABLE_QUADS  as in chain.cl
//   one of CHAIN_NVIDIA, CHAIN_AMD, CHAIN_SCOPED and CHAIN_COHERENT, for the fence. Only NVIDIA's cards have a barrier
//   for each of the smaller work-groups, so elsewhere a stage with barriers must fill the chain's
#include "chain_table.h"
#include "status.h"

#define CHAIN_INLINE static inline __attribute__((always_inline))
// Which of the work-items draws the tickets. The last is the one most often idle.
#define DRAWER (CHAIN_SIZE - 1)
// Which waits for earlier stages. That may be for the drawer's own count, and only NVIDIA promises that one work-item
// goes on while another spins.
#if CHAIN_NVIDIA
#define WAITER 0
#else
#define WAITER DRAWER
#endif

// Far longer than any stage that is chained, and well below a watchdog's limit. A CPU's threads may be paused singly.
#if CHAIN_COHERENT
#define MOST_POLLS (1 << 30)
#else
#define MOST_POLLS (1 << 17)
#endif

#if TABLE_QUADS
#define TABLE const __local
#else
#define TABLE __constant
#endif

typedef const __global float* ChainBuffer;

// A work-item's part in one ticket.
typedef struct {
    __global float* arena;
    volatile __global int* counters;
    int* nextTicket;
    int awaitedTickets;
    uint item; // in the chain's work-group
    int group, repeat;
    __local uint4* unusedMemory;
} Here;

CHAIN_INLINE int chainItem(void) {
    return get_local_id(0);
}

CHAIN_INLINE void chainBarrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Orders this work-item's accesses for every compute unit, and drops what its own unit has cached.
CHAIN_INLINE void deviceFence(void) {
#if CHAIN_NVIDIA
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
#elif CHAIN_AMD
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
#elif CHAIN_SCOPED
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

CHAIN_INLINE int doneTickets(volatile __global int* counters) {
#if CHAIN_NVIDIA
    // This needs no fence behind it, which would be one more round trip.
    int count;
    __asm__ volatile("ld.acquire.gpu.global.s32 %0, [%1];"
                     : "=r"(count)
                     : "l"((ulong)(counters + TICKETS_DONE))
                     : "memory");
    return count;
#elif CHAIN_SCOPED
    return atomic_or(counters + TICKETS_DONE, 0); // Intel's GPUs would serve a plain load from the unit's cache
#else
    return counters[TICKETS_DONE];
#endif
}

CHAIN_INLINE int increment(volatile __global int* counter) {
#if CHAIN_NVIDIA
    // Any other form is shared out over the subgroup, which then waits for the result at once.
    int old;
    __asm__ volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], 0x7fffffff;"
                     : "=r"(old)
                     : "l"((ulong)counter)
                     : "memory");
    return old;
#else
    return atomic_inc(counter);
#endif
}

// Each work-item calls it once for each ticket. The next ticket is drawn here, and arrives during the work.
CHAIN_INLINE void awaitEarlierStages(Here here) {
    if (here.item == WAITER && here.awaitedTickets > 0) {
        int polls = 0;
        while (doneTickets(here.counters) < here.awaitedTickets && polls < MOST_POLLS)
            ++polls;
        // The host runs such a frame again, so nobody else need wait.
        if (polls == MOST_POLLS) {
            *here.arena = STATUS_STALLED;
            deviceFence(); // a later stage may deliver the status
            atomic_or(here.counters + TICKETS_DONE, 1 << 30);
        }
#if !CHAIN_NVIDIA
        deviceFence();
#endif
    }
#if CHAIN_NVIDIA
    // In this form, work-items may meet from different places in the code.
    __asm__ volatile("barrier.sync 0;" ::: "memory");
#else
    chainBarrier();
#endif
    if (here.item == DRAWER)
        *here.nextTicket = increment(here.counters + TICKETS_DRAWN);
}

// From the last work-items on, so that the one which is about to wait is not held up.
CHAIN_INLINE void prefetchWeights(Stage stage, int ticket, const ChainBuffer __local* buffers) {
#if CHAIN_NVIDIA
    const int own = CHAIN_SIZE - 1 - chainItem();
    const int line = (ticket - stage.firstTicket) * stage.linesPerTicket + own;
    if (own < stage.linesPerTicket && line < stage.nextLines)
        __asm__ volatile("prefetch.global.L2 [%0];" ::"l"((ulong)buffers[stage.nextBuffer] + line * LINE_BYTES));
#endif
}

CHAIN_INLINE __local void* takeLocalMemory(Here* here, uint bytes) {
    __local uint4* start = here->unusedMemory;
    here->unusedMemory += (bytes + 15) / 16;
    return start;
}

#define get_local_id(dimension) ((size_t)(here.item % GROUP_SIZE))
#define get_group_id(dimension) ((size_t)(uint)here.group)
#define get_global_id(dimension) ((size_t)(here.group * GROUP_SIZE + here.item % GROUP_SIZE))
#define get_global_offset(dimension) here.repeat

#if CHAIN_NVIDIA
#define barrier(flags)                                                                                                 \
    __asm__ volatile("bar.sync %0, %1;" ::"r"(1 + here.item / GROUP_SIZE), "n"(GROUP_SIZE) : "memory")
// A stage works out its addresses while the one before it is still running, and waits only where it says so.
#define AWAITS_IN_STAGES 1
#define AWAIT_INPUTS awaitEarlierStages(here)
// Or a compiler could move a load ahead of that.
#define restrict
#else
#define AWAITS_IN_STAGES 0
#define AWAIT_INPUTS
#endif
