// A Net's layer 0, which holds its inputs. Its class is private to OpenCV; all that we assume about it is here.
#pragma once

#include "opencv_version.hpp"

namespace cv::ocl4dnn_ext {

// What that class adds to dnn::Layer. Deriving would claim a dynamic type that OpenCV's object does not have.
struct InputLayer {
    std::vector<String> names;
    std::vector<MatShape> declaredShapes;
    std::vector<double> scales;
    std::vector<Scalar> means;
    std::vector<Mat> blobs; // as setInput() was given them
    bool skipsConversion = false;
};

// Throws a cv::Exception if this OpenCV lays the class out differently. Valid while the Net lives.
InputLayer& inputLayerOf(const dnn::Net& net);

// With their declared shapes.
void copyInputNames(const dnn::Net& from, dnn::Net& to);
void copyInputs(const dnn::Net& from, dnn::Net& to);

// Throws if these floats were integers that may have lost a digit, or doubles that overflowed.
void requireFitsFloats(const Mat& floats, int originalType, const std::string& owner);

// Throws if any of these may have lost a digit.
void requireExactIntegers(const float* values, size_t count, const std::string& owner);

// The type in which the Net's layers get one input.
int typeOf(const InputLayer& layer, size_t port);

// One input as dense floats with its scale and mean applied, in `converted` if it needs any change.
const float* floatsOf(const InputLayer& layer, size_t port, Mat& converted);

} // namespace cv::ocl4dnn_ext
