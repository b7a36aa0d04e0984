// Winograd's F(4x4, 3x3): a 6x6 patch of input gives a 4x4 block of output with 36 multiplications rather than 144.
//
//   input --winograd_input--> [block][36][channel] --36 matrix products--> [block][36][column] --winograd_output-->
//
// The polynomials are evaluated at 0, +-NEAR, +-FAR and infinity. These points lose far fewer bits than the customary
// 1 and 2, and are exact in binary. The host includes this file to transform the weights.
#ifndef OCL4DNN_WINOGRAD_H
#define OCL4DNN_WINOGRAD_H

enum { WINOGRAD_BLOCK = 4, WINOGRAD_PATCH = 6, WINOGRAD_POINTS = 36 };

#define WINOGRAD_NEAR 0.625F
#define WINOGRAD_FAR 1.5F

#endif
