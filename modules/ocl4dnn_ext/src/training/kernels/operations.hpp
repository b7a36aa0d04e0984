// The operations that only training needs. All their tensors are FP32.
#pragma once

#include "compiler/family.hpp"
#include "ops/recurrence/recurrence.hpp"
#include "ops/window/window.hpp"

namespace cv::ocl4dnn_ext::training {

// The gradient of a convolution's weights, in parts that a Reduce adds up. Inputs: the convolution's image, and the
// gradient of its output. Output: [part][tap][channel in group][column], where each part sums a run of output pixels.
struct WeightGradient {
    Window window;
    int groups = 1;

    static const Definition& definition();
    static std::vector<Family> families();
};

// Each pixel of an image gets the sum of the windows that cover it. Inputs: a value for each window and, if only their
// maxima are to get it, where those lie as y * width + x. The windows have no dilation.
struct WindowSpread {
    Window window;

    static const Definition& definition();
    static std::vector<Family> families();
};

// Takes gradients back through the steps of one direction of a Recurrence. Output: those of the gates' sums, as
// [time][sample][unit][gate]. Inputs, each [time][sample][unit] unless it has gates: the gradient of the hidden states;
// then a plain cell's hidden states, or an LSTM's sums for its gates, its cell states, and those one step earlier.
struct RecurrenceGradient {
    Recurrence forward; // with the weights of this direction alone

    static const Definition& definition();
    static std::vector<Family> families();
};

// Uniform in [0, 1), from an element's number, the salt, and the bits of the two floats that are its input.
struct Noise {
    std::uint32_t salt = 0;

    static const Definition& definition();
    static std::vector<Family> families();
};

// [rows][columns] becomes [columns][rows].
Weights transposedMatrix(const Weights& matrix, int rows);

// The engine's, and these.
const FamilyTable& trainingFamilies();

} // namespace cv::ocl4dnn_ext::training
