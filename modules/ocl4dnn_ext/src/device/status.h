#ifndef OCL4DNN_STATUS_H
#define OCL4DNN_STATUS_H

// What a kernel may leave in the arena's first float, for the host.
enum FrameStatus { STATUS_DONE, STATUS_OVERFLOW, STATUS_BAD_INDEX, STATUS_STALLED };

#endif
