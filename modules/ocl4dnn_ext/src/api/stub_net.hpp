// The Net that accelerate() leaves: a stub for each original layer, with its name, id, type, wiring and shapes. The
// first stub starts the frame, and each wanted one waits for it and copies its outputs.
#pragma once

#include "session.hpp"

namespace cv::ocl4dnn_ext {

// `original`, if the model was a Net, gives the names of the inputs and of the outputs, and the layers' parameters.
dnn::Net makeStubNet(const std::shared_ptr<Session>& session, const dnn::Net* original);

// A copy of a stub Net's model, or else the reader of a stock one.
std::unique_ptr<Reader> modelOf(dnn::Net& net);
// Null for any other Net. Its model holds the weights that setParam() gave the stubs.
std::shared_ptr<Session> sessionOf(const dnn::Net& net);
// The same for any Net at each frame: it is quick and changes nothing, but may miss a session.
Session* glanceAtSession(const dnn::Net& net);
// Throws a cv::Exception unless it has an engine.
std::shared_ptr<Session> acceleratedSessionOf(const dnn::Net& net);

} // namespace cv::ocl4dnn_ext
