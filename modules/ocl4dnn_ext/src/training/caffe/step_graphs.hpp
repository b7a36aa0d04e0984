// One graph does a whole step. Inputs: a batch and the state. Outputs: the loss followed by the network's other
// figures and, in training, the next state.
#pragma once

#include "network.hpp"
#include "solver.hpp"

namespace cv::ocl4dnn_ext::training {

struct StepGraph {
    Graph graph;
    std::vector<std::string> figures;
};

Parameters parametersOf(Network& network, const Solver& solver);
StepGraph trainingStep(Network& network, const Solver& solver, Parameters& parameters);
StepGraph testStep(Network& network, Parameters& parameters);

} // namespace cv::ocl4dnn_ext::training
