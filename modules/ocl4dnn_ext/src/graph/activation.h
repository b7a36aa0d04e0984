// Element-wise functions. Both the kernels and the host include this file, so it is valid OpenCL C and C++.
#ifndef OCL4DNN_ACTIVATION_H
#define OCL4DNN_ACTIVATION_H

enum ActivationKind {
    RECTIFIER, // clamp(x < 0 ? a * x : x, b, c): identity, ReLU, leaky ReLU and ReLU6 in one program
    LINEAR,    // a * x + b
    POWER,     // (a * x + b) ^ c
    EXPONENTIAL,
    SIGMOID,
    HARD_SIGMOID,
    SWISH,
    HARD_SWISH,
    MISH,
    ELU, // x > 0 ? a * x : b * (exp(c * x) - 1), which covers SELU and CELU
    SOFTPLUS,
    SOFTSIGN,
    THRESHOLD,
    SHRINK,
    SIGN,
    ABSOLUTE,
    CEILING,
    FLOOR,
    ROUND,
    LOGICAL_NOT,
    LOGARITHM,
    SQUARE_ROOT,
    RECIPROCAL,
    ERROR_FUNCTION,
    SINE,
    COSINE,
    TANGENT,
    ARC_SINE,
    ARC_COSINE,
    ARC_TANGENT,
    HYPERBOLIC_SINE,
    HYPERBOLIC_COSINE,
    HYPERBOLIC_TANGENT,
    AREA_SINE,
    AREA_COSINE,
    AREA_TANGENT,
};

enum Combination { FIRST_ALONE, SUM, PRODUCT, QUOTIENT, MAXIMUM, MINIMUM, NEGATIVE_SLOPE };

enum CellKind { PLAIN_CELL, GRU_CELL, LSTM_CELL };

// Unlike clamp(), passes NaN on.
static inline float limited(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

static inline float rectified(float x, float slope, float low, float high) {
    return limited(x < 0 ? slope * x : x, low, high);
}

// Most programs only rectify, and build faster without the rest.
#if !defined(ACTIVATION) || ACTIVATION != 0
static inline float softplus(float x) {
    return (x > 0 ? x : 0) + log1p(exp(-fabs(x)));
}

static inline float activated(int kind, float x, float a, float b, float c) {
    // clang-format off
    switch (kind) {
    case LINEAR: return a * x + b;
    case POWER: return c == 2 ? (a * x + b) * (a * x + b) : pow(a * x + b, c);
    case EXPONENTIAL: return exp(a * x + b);
    case SIGMOID: return 1 / (1 + exp(-x));
    case HARD_SIGMOID: return limited(a * x + b, 0, 1);
    case SWISH: return x / (1 + exp(-x));
    case HARD_SWISH: return x * limited(x / 6 + 0.5F, 0, 1);
    case MISH: return x * tanh(softplus(x));
    case ELU: return x > 0 ? a * x : b * expm1(c * x);
    case SOFTPLUS: return softplus(x);
    case SOFTSIGN: return x / (1 + fabs(x));
    case THRESHOLD: return x > a ? x : 0;
    case SHRINK: return x > a ? x - b : (x < -a ? x + b : 0);
    case SIGN: return x > 0 ? 1.0F : (x < 0 ? -1.0F : 0);
    case ABSOLUTE: return fabs(x);
    case CEILING: return ceil(x);
    case FLOOR: return floor(x);
    case ROUND: return rint(x);
    case LOGICAL_NOT: return floor(1 - x);
    case LOGARITHM: return log(x);
    case SQUARE_ROOT: return sqrt(x);
    case RECIPROCAL: return 1 / x;
    case ERROR_FUNCTION: return erf(x);
    case SINE: return sin(x);
    case COSINE: return cos(x);
    case TANGENT: return tan(x);
    case ARC_SINE: return asin(x);
    case ARC_COSINE: return acos(x);
    case ARC_TANGENT: return atan(x);
    case HYPERBOLIC_SINE: return sinh(x);
    case HYPERBOLIC_COSINE: return cosh(x);
    case HYPERBOLIC_TANGENT: return tanh(x);
    case AREA_SINE: return asinh(x);
    case AREA_COSINE: return acosh(x);
    case AREA_TANGENT: return atanh(x);
    default: return rectified(x, a, b, c);
    }
    // clang-format on
}
#else
#define activated(kind, x, a, b, c) rectified(x, a, b, c)
#endif

static inline float combined(int combination, float first, float second) {
    // clang-format off
    switch (combination) {
    case SUM: return first + second;
    case PRODUCT: return first * second;
    case QUOTIENT: return first / second;
    case MAXIMUM: return first < second ? second : first;
    case MINIMUM: return second < first ? second : first;
    case NEGATIVE_SLOPE: return first < 0 ? first * second : first;
    default: return first;
    }
    // clang-format on
}

#endif
