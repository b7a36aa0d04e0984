// `ocl4dnn kernels` for a step of training and for an LSTM's backward pass, on every profile.
#include "device/profiles.hpp"
#include "kernel_folder.hpp"
#include "recurrent_layer.hpp"
#include "runtime/options.hpp"
#include "training/caffe/step_graphs.hpp"
#include "training/kernels/operations.hpp"

#include <iostream>

namespace cv::ocl4dnn_ext::training {
namespace {

void writeFolders(const std::filesystem::path& root, const std::string& name, const Graph& graph) {
    Options options;
    options.strict = true;
    for (const Profile& profile : profiles()) {
        Target target = targetFor(options, absentDevice(profile), trainingFamilies());
        tool::writeKernelFolder(root / profile.name / name, target, PRECISION_FP32,
                                Binder(options, target).foresee(graph, {}));
    }
}

Graph stepOf(const Solver& solver) {
    const auto black = [](std::string_view /*bytes*/, Colour /*colour*/) { return Mat(Mat::zeros(1, 1, CV_8UC3)); };
    Network network(std::string(solver.settings().text("net")), true, {}, black, 0);
    Parameters parameters = parametersOf(network, solver);
    return trainingStep(network, solver, parameters).graph;
}

} // namespace
} // namespace cv::ocl4dnn_ext::training

int main(int count, char** arguments) {
    using namespace cv::ocl4dnn_ext;
    if (count != 3) {
        std::cerr << "usage: ocl4dnn_training_programs FOLDER SOLVER\nWrites FOLDER/PROFILE/training-*.\n";
        return 2;
    }
    try {
        training::writeFolders(arguments[1], "training-step", training::stepOf(training::Solver(arguments[2])));
        training::writeFolders(arguments[1], "training-lstm", test::RecurrentLayer(LSTM_CELL, 1).backward());
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_training_programs: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
