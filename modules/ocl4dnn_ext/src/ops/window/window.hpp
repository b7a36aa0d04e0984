// For the operations that slide a window over an image.
#pragma once

#include "graph/graph_builder.hpp"

namespace cv::ocl4dnn_ext {

// How a window slides along one axis. The output's size implies the padding at the far end.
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

    // Calls visit(tap, y, x) for the taps of the window at `output` that lie in the image.
    template <typename Visitor>
    void forEachTap(const Shape& input, const Shape& output, const Visitor& visit) const {
        for (int tap = 0; tap < taps(); ++tap) {
            const int down = y.inputPosition(output[1], tap / x.size);
            const int across = x.inputPosition(output[2], tap % x.size);
            if (down >= 0 && down < input[1] && across >= 0 && across < input[2])
                visit(tap, down, across);
        }
    }
};

// "window 3x3 stride 1x1 dilation 1x1 padding 1x1"
std::string describe(const Window& window);

// Its channels are adjacent, and one stride leads from each pixel to the next.
bool hasEvenlySpacedPixels(const Operand& image);

// [batch][channel] and one or two spatial axes, as an image that lies channels-last. A signal is an image of one row.
Value asImage(const Value& value, GraphBuilder& builder);

// Adds an operation on such an image. `others` follow it as they are, and `output` is in the model's order.
Value addWindowed(Operation operation, const Value& input, const Shape& output, GraphBuilder& builder,
                  std::vector<Value> others = {}, ElementType type = ElementType::Float32);

} // namespace cv::ocl4dnn_ext
