// What a graph's nodes compute. Shapes are physical: an image is [batch][y][x][channel].
#pragma once

#include "shape.hpp"
#include "weights.hpp"

#include <cmath>
#include <limits>
#include <variant>

namespace cv::ocl4dnn_ext {

// clang-format off
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atanh, std::ceil, std::cos, std::cosh, std::erf,
    std::exp, std::expm1, std::fabs, std::floor, std::log, std::log1p, std::pow, std::rint, std::sin, std::sinh,
    std::sqrt, std::tan, std::tanh;
// clang-format on
#include "activation.h"

inline constexpr float infinity = std::numeric_limits<float>::infinity();

// activation.h gives each kind's parameters. The default is the identity.
struct Activation {
    ActivationKind kind = RECTIFIER;
    float a = 1;
    float b = -infinity;
    float c = infinity;

    float operator()(float x) const { return activated(kind, x, a, b, c); }
    bool clamps() const { return kind == RECTIFIER && (b > -infinity || c < infinity); }
    bool isIdentity() const { return *this == Activation(); }
    bool operator==(const Activation& other) const {
        return kind == other.kind && a == other.a && b == other.b && c == other.c;
    }
};

// How a kernel slides along one axis. The output's size implies the padding at the far end.
struct WindowAxis {
    int size = 1;
    int stride = 1;
    int dilation = 1;
    int padding = 0;

    int inputPosition(int output, int tap) const { return output * stride - padding + tap * dilation; }
    bool operator==(const WindowAxis& other) const {
        return size == other.size && stride == other.stride && dilation == other.dilation && padding == other.padding;
    }
};

struct Window {
    WindowAxis y;
    WindowAxis x;

    int taps() const { return y.size * x.size; }
    bool operator==(const Window& other) const { return y == other.y && x == other.x; }
};

enum class Residual { None, BeforeActivation, AfterActivation };

// Inputs: an image, and the residual if there is one. The output channels, called columns, go to one image, or are
// divided between two.
struct Convolution {
    Window window;
    int groups = 1;
    Weights weights; // [column][channel in group][y][x]
    std::vector<float> bias;
    std::vector<float> negativeSlopes; // per column, applied ahead of the activation; may be empty
    Activation activation;
    Residual residual = Residual::None;
    // A depthwise convolution that the input passes through first. This one is then 1x1.
    std::shared_ptr<const Convolution> fusedDepthwise;

    int columns() const { return static_cast<int>(bias.size()); }
    bool isLinear() const { return negativeSlopes.empty() && activation.isIdentity() && residual == Residual::None; }
};

struct Pooling {
    // IndexOfMaximum gives y * width + x.
    enum Kind { Maximum, IndexOfMaximum, Sum, Average };

    Kind kind = Maximum;
    Window window;
    // An average divides by the part of its window that lies in the image or, if this is set, in the padded image.
    bool countsPadding = false;
    int paddingBottom = 0;
    int paddingRight = 0;
};

// activation(combination(firstScale * first, secondScale * second) + addend). Inputs: first, second unless the
// combination is FIRST_ALONE, and the addend if there is one. Each has the output's rank; sizes of 1 broadcast.
struct Elementwise {
    Combination combination = FIRST_ALONE;
    float firstScale = 1;
    float secondScale = 1;
    bool hasAddend = false;
    Activation activation;
};

// Output element i along `axis` is (1 - weight) * input[first] + weight * input[second], or `fill` where `first` is
// negative. Padding, resizing and shuffling are all this.
struct Resample {
    struct Tap {
        int first = -1;
        int second = -1;
        float weight = 0;
    };

    int axis = 0;
    std::vector<Tap> taps;
    float fill = 0;
};

struct Softmax {
    int axis = 0;
    bool logarithmic = false;
};

// x * scale / (sum of |x|^power + epsilon)^(1 / power), summed over the axes [firstAxis, lastAxis].
struct Normalize {
    int firstAxis = 0;
    int lastAxis = 0;
    float power = 2;
    float epsilon = 0;
    std::vector<float> scales; // repeated along the summed elements; at least one
};

// Inputs: box offsets, scores as [image][prior][class], and priors as boxes followed by variances. Output: rows of
// (image, class, score, box) by descending score, image after image, then zeros.
struct DetectionOutput {
    int images = 1;
    int priors = 0;
    int classes = 0;
    int backgroundClass = 0;
    int candidatesPerClass = 0; // top_k
    int rowsPerImage = 0;       // keep_top_k
    float scoreThreshold = 0;
    float overlapThreshold = 0;
    bool sharesBoxes = true;
    bool swapsXY = false;
    bool centerSize = true;
    bool usesVariances = true;
    bool inPixels = false; // both edges then count towards a box's size
    bool groupsByClass = false;
    bool clips = false;
    float clipRight = 1;
    float clipBottom = 1;
};

// Inputs: [outer][inner][row][depth] and [outer][inner][depth][column]. Outer and inner sizes of 1 broadcast.
struct MatrixProduct {};

// Puts values where a Pooling found its maxima, among zeros; the later window wins a place. Inputs: an image, and that
// Pooling's indices.
struct Unpool {
    Window window;
    int pooledWidth = 0; // of the Pooling's input
};

// A YOLO cell is a box's centre and size, its objectness, and a score for each class.
inline constexpr int objectnessInCell = 4;
inline constexpr int firstScoreInCell = 5;

// Decodes [image][y][x][anchor][cell]. Scores that are not above the threshold become zero.
struct Region {
    enum Kind { LogisticScores, SoftmaxScores, AlreadyActivated };

    Kind kind = LogisticScores;
    std::vector<float> anchors; // a width and a height each, as shares of the image
    float centerScale = 1;
    float leastObjectness = -infinity;
    float scoreThreshold = 0;
};

// In [image][box][cell], zeroes the score of a box that overlaps a better one of its class. No score is negative.
struct RegionSuppression {
    float overlapThreshold = 0;
};

// What is left of a recurrent layer once its inputs are projected; cell.h has the gates' order. Inputs: the
// projections as [time][sample][direction][unit][gate], then the initial hidden state and an LSTM's initial cell state
// as [direction][sample][unit]. Outputs: the hidden states and, if wanted, an LSTM's cell states as
// [time][sample][direction][unit]. A second direction runs backwards.
struct Recurrence {
    CellKind cell = LSTM_CELL;
    Weights weights; // [direction][unit][gate][unit]
    // [direction][unit][gate]: an LSTM's peepholes, or the biases of a GRU's recurrent sums.
    std::vector<float> gateConstants;
    bool isReversed = false;
    float cellLimit = infinity;
    // Each is the sigmoid or the hyperbolic tangent.
    ActivationKind gateActivation = SIGMOID;
    ActivationKind candidateActivation = HYPERBOLIC_TANGENT;
    ActivationKind outputActivation = HYPERBOLIC_TANGENT;

    int gates() const { return cell == LSTM_CELL ? 4 : cell == GRU_CELL ? 3 : 1; }
};

// A layer that OpenCV runs on the CPU, on dense FP32 tensors.
struct HostLayer {
    std::function<void(const std::vector<float*>& inputs, const std::vector<float*>& outputs)> run;
    std::string reason;
};

// The remaining three only rearrange. Placement erases them, or turns them into copies.

// Output axis i walks input axis order[i] from starts[i] in steps of steps[i].
struct StridedView {
    Shape order;
    Shape starts;
    Shape steps;
};

struct Reshape {};

struct Concat {
    int axis = 0;
};

using Operation =
    std::variant<Convolution, Pooling, Elementwise, Resample, Softmax, Normalize, DetectionOutput, MatrixProduct,
                 Unpool, Region, RegionSuppression, Recurrence, HostLayer, StridedView, Reshape, Concat>;

} // namespace cv::ocl4dnn_ext
