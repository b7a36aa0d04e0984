// What a kernel's arguments have room for. Fusion stops there.
#ifndef OCL4DNN_EXPRESSION_LIMITS_H
#define OCL4DNN_EXPRESSION_LIMITS_H

enum { MOST_SIDE_INPUTS = 5, MOST_CONSTANTS = 16, MOST_STEPS = 32 };

#endif
