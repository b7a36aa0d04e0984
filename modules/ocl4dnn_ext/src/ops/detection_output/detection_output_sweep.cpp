#include "detection_output_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job detection(int images, int priors, int classes, const std::function<void(DetectionOutput&)>& change) {
    DetectionOutput output{images, priors, classes, 0, std::min(priors, 100), 60, 0.3F, 0.45F};
    if (change)
        change(output);
    return jobOf(output,
                 {{images, priors * 4 * (output.sharesBoxes ? 1 : classes)},
                  {images, priors * classes},
                  {1, output.usesVariances ? 2 : 1, priors * 4}},
                 {1, 1, images * output.rowsPerImage, 7});
}

namespace {

void sweepDetection(Sweep& sweep) {
    const std::vector<Job> jobs{
        detection(1, 1, 2),
        detection(3, 131, 5),
        detection(2, 1917, 3, [](DetectionOutput& each) { each.candidatesPerClass = each.rowsPerImage = 1500; }),
        detection(1, 777, 4, [](DetectionOutput& each) { each.sharesBoxes = each.centerSize = false; }),
        detection(2, 90, 3, [](DetectionOutput& each) { each.swapsXY = each.clips = each.groupsByClass = true; }),
        detection(1, 90, 1, [](DetectionOutput& each) {
            each.backgroundClass = -1;
            each.usesVariances = false;
            each.inPixels = true;
            each.clipRight = each.clipBottom = 299;
        })};
    sweep.runOffered(jobs, sweep.asGpu(), isPlain);
    sweep.runOffered(jobs, sweep.native(), isPlainAndQuick);
}

void sweepOnSubgroups(Sweep& sweep, Target& target, bool isHalf) {
    const int width = target.traits.subgroups.width;
    if (!isHalf)
        sweep.run("detection", {{"GROUP_SIZE", width}, {"LANES", width}}, {detection(2, 131, 3), detection(1, 900, 2)},
                  target);
}

} // namespace

OperationSweep detectionOutputSweep() {
    return {{{"Detection", "EveryOption", sweepDetection}}, sweepOnSubgroups};
}

} // namespace cv::ocl4dnn_ext::test
