#ifndef OCL4DNN_REGION_CELL_H
#define OCL4DNN_REGION_CELL_H

// A cell is a box's centre and size, its objectness, and a score for each class.
enum { CELL_OBJECTNESS = 4, CELL_FIRST_SCORE = 5 };

#endif
