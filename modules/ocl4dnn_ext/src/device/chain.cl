// Runs several dependent launches as the stages of one, since a launch costs more than a small layer does.
//
// A ticket stands for a few work-groups of one stage, and tickets are numbered through all stages. Each of the chain's
// work-groups draws the next ticket, waits until all those of earlier stages are done, and runs it. Whoever holds an
// earlier ticket has started already, so no work-group ever waits for one that is not resident.
//
// chain_source.cpp puts chain_stage.h and the stages' programs ahead of this file. `pool` holds some of the stages'
// weights, as weight_pool.hpp says.
// Defines:
//   CHAIN_QUADS  of local memory
//   TABLE_QUADS  if set, the table is that long, and is first copied to local memory
//   CHAIN_WIDTH  the subgroups' width, where it must be declared
//   BUFFER_PARAMETERS, LIST_BUFFERS and RUN_PART, from chain_source.cpp, and those of chain_stage.h
#if CHAIN_WIDTH
__attribute__((intel_reqd_sub_group_size(CHAIN_WIDTH)))
#endif
__kernel __attribute__((reqd_work_group_size(CHAIN_SIZE, 1, 1))) void
chain(__global float* arena, volatile __global int* counters, __constant uint4* given, ChainBuffer pool,
      BUFFER_PARAMETERS) {
    __local uint4 memory[CHAIN_QUADS];
    ChainBuffer __local buffers[MOST_CHAIN_BUFFERS];
    __local int board;
    int drawn = 0;
    if (chainItem() == DRAWER)
        drawn = increment(counters + TICKETS_DRAWN);
    if (chainItem() == 0) {
        LIST_BUFFERS
    }
#if TABLE_QUADS
    __local uint4 copy[TABLE_QUADS];
    for (int first = 0; first < TABLE_QUADS; first += CHAIN_SIZE)
        copy[first + chainItem()] = given[first + chainItem()];
    TABLE ChainTable* table = (TABLE ChainTable*)copy;
#else
    TABLE ChainTable* table = (TABLE ChainTable*)given;
#endif
    TABLE int* allValues = (TABLE int*)(table + 1);
    chainBarrier();
    for (int i = chainItem(); i < MOST_CHAIN_BUFFERS; i += CHAIN_SIZE)
        if (table->poolOffsets[i] >= 0)
            buffers[i] = pool + table->poolOffsets[i];

    int number = 0;
    for (bool isAwaited = false;;) {
        if (chainItem() == DRAWER)
            board = drawn;
        chainBarrier();
        if (chainItem() == DRAWER && isAwaited) {
            deviceFence();
            increment(counters + TICKETS_DONE);
        }
        const int ticket = board;
        if (ticket >= table->tickets)
            break;
        isAwaited = ticket < table->firstUnawaited;
        while (ticket >= table->endTickets[number])
            ++number;
        const Stage stage = table->stages[number];
        const int repeat = ticket < stage.firstTicket + stage.ticketsPerRepeat
                               ? 0
                               : (uint)(ticket - stage.firstTicket) / (uint)stage.ticketsPerRepeat;
        const int firstTicket = stage.firstTicket + repeat * stage.ticketsPerRepeat;
        const int firstGroup = (ticket - firstTicket) * stage.ticketStride;
        prefetchWeights(stage, ticket, buffers);
        // The shift gives zero. Without it, compilers work out every part's indices ahead of the loop, and spill them.
        const Here here = {arena,      counters, &drawn, firstTicket, chainItem() + (ticket >> 30),
                           firstGroup, repeat,   memory};
        if (!AWAITS_IN_STAGES)
            awaitEarlierStages(here);
        RUN_PART(stage.part, here, stage, buffers + stage.firstBuffer, allValues + stage.firstValue)
    }
    // Each work-group draws one ticket too many, after its last wait. So nobody else will touch the counters again.
    if (chainItem() == DRAWER && drawn == table->tickets + (int)get_num_groups(0) - 1)
        counters[TICKETS_DRAWN] = counters[TICKETS_DONE] = 0;
}
