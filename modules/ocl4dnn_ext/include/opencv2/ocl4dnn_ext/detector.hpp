#ifndef OPENCV_OCL4DNN_EXT_DETECTOR_HPP
#define OPENCV_OCL4DNN_EXT_DETECTOR_HPP

#include <opencv2/ocl4dnn_ext.hpp>

#include <future>
#include <memory>

namespace cv {
namespace ocl4dnn_ext {

//! @addtogroup ocl4dnn_ext
//! @{

//! How a network's outputs become boxes. N is the batch.
enum Decoder {
    DECODER_SSD = 0,             //!< A DetectionOutput layer, which has thresholds of its own.
    DECODER_YOLOV5 = 1,          //!< N x boxes x (5 + classes), as YOLOv5 and v7 give.
    DECODER_YOLOV8 = 2,          //!< N x (4 + classes) x boxes, as YOLOv8 and YOLO11 give.
    DECODER_YOLO_END_TO_END = 3, //!< Boxes that the network has chosen: N x boxes x 6, or YOLOv7's boxes x 7.
    DECODER_YOLOX = 4,           //!< N x boxes x (5 + classes), whether or not the network decodes them.
    DECODER_DARKNET = 5,         //!< Region layers, which OpenCV makes of Darknet's `region` and `yolo` sections.
    DECODER_YUNET = 6,           //!< YuNet's scores and boxes at strides of 8, 16 and 32.
};

//! Where a frame goes in the network's input. The last two keep its proportions, and pad the rest.
enum Fit { FIT_STRETCH = 0, FIT_CENTER = 1, FIT_TOP_LEFT = 2 };

//! NV12 and I420 are laid out and converted as by cv::cvtColor, so such a frame has 3/2 of its picture's rows.
enum FrameFormat { FRAME_GREY = 0, FRAME_NV12 = 1, FRAME_I420 = 2 };

//! The first four mean what they do to cv::dnn::blobFromImage. The defaults are MobileNet-SSD's.
struct DetectorSettings {
    Size size = Size(300, 300);
    double scale = 1 / 127.5;
    Scalar mean = Scalar::all(127.5);
    bool swapRB = false;
    //! Of the network's input: 3, or 1 for a network that takes grey frames.
    int channels = 3;
    //! Detections with a lower score are left out.
    float minScore = 0;
    //! Up to this many waiting frames run as one batch; at most 8. Rounding can differ with the batch's size.
    int largestBatch = 1;

    Decoder decoder = DECODER_SSD;
    Fit fit = FIT_STRETCH;
    //! The grey level around a frame that does not fill the input, ahead of the mean and the scale.
    int padding = 114;
    //! What a frame with one channel holds. Frames with three or four are always BGR or BGRA.
    FrameFormat frameFormat = FRAME_GREY;
    //! A box is dropped if its intersection over union with a better one of its class is larger. An SSD or an
    //! end-to-end network has its own.
    float maxOverlap = 0.45F;
    //! For each frame. An SSD has its own.
    int maxDetections = 300;
    //! If not empty, only detections of these classes are given.
    std::vector<int> classes;
    //! For a YOLO that has other values after its scores, such as a pose. Zero takes the number from its outputs.
    int classCount = 0;
};

/** @brief The settings with which the makers of that kind of network run it. It opens no device.

The size and the channels are those that the model declares for its input, if it does.
*/
CV_EXPORTS DetectorSettings detectorSettingsFor(const dnn::Net& net, Decoder decoder);

struct Detection {
    int classId = 0;
    float score = 0;
    //! In the frame's pixels. It may reach beyond the frame.
    Rect2f box;
};

/** @brief Finds objects in 8-bit frames of any size. The device resizes them, runs the network and chooses the boxes.

Any number of threads may use one Detector at once. They share one copy of the weights, and one frame's upload overlaps
another's compute. Frames are grey, BGR, BGRA, NV12 or I420, and may be reused as soon as detect() or submit()
returns. A UMat stays on the device if OpenCV's OpenCL uses the same one.
*/
class CV_EXPORTS Detector {
public:
    /** Takes the Net's present weights, and leaves the Net as it is.

    @throws cv::Exception unless the Net has one input and outputs that fit the decoder, or if no device can be had.
    */
    explicit Detector(const dnn::Net& net, const DetectorSettings& settings = DetectorSettings(),
                      const Options& options = Options());
    Detector(Detector&&) noexcept;
    Detector& operator=(Detector&&) noexcept;
    //! Finishes the frames that were submitted.
    ~Detector();

    //! Builds and checks every kernel, which the first frames would otherwise wait for.
    void warmUp();

    //! Gives the highest score first, or for an SSD the order of its DetectionOutput.
    std::vector<Detection> detect(InputArray frame);

    //! As detect(), but waits only for room among the few frames that are on their way.
    std::future<std::vector<Detection>> submit(InputArray frame);

    //! As submit(), but the frame must stay unchanged until its result has come. A device that can read the frame where
    //! it lies then gets no copy.
    std::future<std::vector<Detection>> lend(InputArray frame);

    //! How many classes the network scores, with an SSD's background. Zero for an end-to-end one, which does not tell.
    int classCount() const;

    //! As ocl4dnn_ext::report(), for a recent frame.
    Report report() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

//! @}

} // namespace ocl4dnn_ext
} // namespace cv

#endif
