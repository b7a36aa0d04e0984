// The inputs of an accelerated Net: where their values are, and how they reach a plan.
#pragma once

#include "common/crew.hpp"
#include "readers/opencv/input_layer.hpp"
#include "readers/opencv/net_state.hpp"
#include "runtime/engine.hpp"

namespace cv::ocl4dnn_ext {

class NetInputs {
public:
    // Takes over their conversion and their storage. `engine` may be null.
    NetInputs(const dnn::Net& net, const Reader& model, Engine* engine);

    size_t count() const { return ports_.size(); }
    bool areAllSet() const;
    std::vector<Shape> shapes() const;
    Format formatOf(size_t port, const Shape& shape) const;

    // For the end of OpenCV's set-up. Shared inputs are read by OpenCV's own layers, or asked for by the program.
    void setUp(bool areShared);
    // `seen` is the input as those get it.
    void share(size_t port, Mat seen);

    // The port for which take() can stand in for Net::setInput() with no scale and no mean, if it can.
    std::optional<size_t> portTaking(InputArray blob, const String& name) const;
    // Gives the port a new blob, of which OpenCV does not learn.
    void resize(size_t port, const Shape& shape);
    // `blob` has the port's shape. With `sendsAhead` the upload starts during the copy.
    void take(size_t port, InputArray blob, Crew& crew, bool sendsAhead);
    // Brings the values that take() left on the device into the Net's blobs.
    void fetch();

    std::vector<Feed> feeds();
    // Once the frame has finished. The next setInput() then writes straight to where the kernels read.
    void moveIntoPlan(const std::vector<Feed>& fed);
    // Another plan is about to lay the arena out in its own way.
    void leavePlan();

private:
    struct Port {
        Mat converted;
        const uchar* inPlan = nullptr; // where a blob that needed no conversion lies in a plan
        Mat shared;
        // These two come from take(), and count only until OpenCV's own setInput() runs.
        UMat onDevice;
        Mat sent; // an upload may still be reading it
    };

    void forgetOverwritten(size_t port);
    void requirePlain(size_t port) const;
    void moveIntoShared(size_t port);
    void moveOutOfPlan(size_t port);
    Feed feedOf(size_t port);

    const Reader& model_;
    Engine* engine_;
    InputLayer& layer_;
    const int& preferableTarget_;
    std::vector<Mat>* outputsOfLayer_; // may be null
    std::vector<Port> ports_;
    bool areShared_ = false;
};

} // namespace cv::ocl4dnn_ext
