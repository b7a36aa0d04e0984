#ifndef OCL4DNN_DETECTION_ARGUMENTS_H
#define OCL4DNN_DETECTION_ARGUMENTS_H

enum { DETECTION_ROW = 7 };

typedef struct { // NOLINT(modernize-use-using)
    int boxOffset, scoreOffset, priorOffset, rowOffset;
    // Scratch, each [image][class][...]: all candidates, then the boxes, scores and number that survive suppression.
    int candidateOffset, keptBoxOffset, keptScoreOffset, keptCountOffset;
    int totalOffset; // scratch for the number of rows
    int images, priors, classes, backgroundClass;
    int candidatesPerClass, keptPerClass, rowsPerImage;
    int sharesBoxes, swapsXY, centerSize, usesVariances, clips;
    float scoreThreshold, overlapThreshold, edge, clipRight, clipBottom;
} DetectionArguments;

#endif
