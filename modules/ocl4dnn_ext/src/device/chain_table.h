#ifndef OCL4DNN_CHAIN_TABLE_H
#define OCL4DNN_CHAIN_TABLE_H

// In one launch. Every device takes 1024 bytes of arguments, and has 64 KB of constant memory.
enum { MOST_STAGES = 96, MOST_CHAIN_BUFFERS = 96, MOST_VALUE_WORDS = 14 << 10 };

enum { LINE_BYTES = 128 };

// The words of a chain's counters, which have a cache line each.
enum { TICKETS_DRAWN = 0, TICKETS_DONE = 32, COUNTER_WORDS = 64 };

// What would have been a launch, or several in a row that differ only in their number.
typedef struct { // NOLINT(modernize-use-using)
    int part;
    int workGroups, groupsPerTicket;
    int ticketStride, slotStride; // how a work-group's number follows from its ticket and its place in that
    int firstTicket, ticketsPerRepeat;
    int firstBuffer, firstValue;
    int nextBuffer, nextLines, linesPerTicket; // this stage's tickets call the next one's weights into the cache
} Stage;

// The stages' other arguments follow it.
typedef struct { // NOLINT(modernize-use-using)
    int tickets;
    int firstUnawaited; // of the tickets
    int endTickets[MOST_STAGES];
    int poolOffsets[MOST_CHAIN_BUFFERS]; // in floats; negative for a buffer that is an argument of its own
    Stage stages[MOST_STAGES];
} ChainTable;

#endif
