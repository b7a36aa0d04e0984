#include "step_graphs.hpp"

#include "common/error.hpp"
#include "training/gradients/gradients.hpp"

namespace cv::ocl4dnn_ext::training {
namespace {

StepGraph finished(const Network::Forward& forward, const Values& otherOutputs, GraphBuilder& builder) {
    Values numbers{forward.loss};
    std::vector<std::string> names;
    for (const auto& [name, value] : forward.figures) {
        names.push_back(name);
        numbers.push_back(value);
    }
    Values outputs{builder.concatenated(numbers, 0)};
    outputs.insert(outputs.end(), otherOutputs.begin(), otherOutputs.end());
    return {builder.finish(outputs), names};
}

// As the learnt weights lie.
Value gradientOf(const Network::Forward& forward, const Parameters& parameters, GraphBuilder& builder) {
    std::vector<TensorId> learnt;
    int padding = parameters.learntCount();
    for (const size_t place : parameters.lying())
        if (parameters.all()[place].isLearnt()) {
            learnt.push_back(forward.parameters.at(place).tensor);
            padding -= parameters.all()[place].count();
        }
    Gradients gradients(builder, {learnt.begin(), learnt.end()});
    gradients.add(forward.loss.tensor, builder.constant({1}, std::vector{1.0F}));
    try {
        gradients.propagate();
    } catch (const Unsupported& lack) {
        fail(lack.what());
    }
    builder.setLayer("solver");
    Values parts;
    for (const TensorId tensor : learnt)
        parts.push_back(gradients.of(tensor));
    if (padding > 0)
        parts.push_back(builder.constant({padding}, std::vector<float>(padding)));
    return builder.concatenated(parts, 0);
}

} // namespace

Parameters parametersOf(Network& network, const Solver& solver) {
    Parameters parameters;
    GraphBuilder scratch;
    network.import(scratch.input({network.batchCount()}), std::nullopt, parameters, scratch);
    parameters.arrange(solver.histories());
    return parameters;
}

StepGraph trainingStep(Network& network, const Solver& solver, Parameters& parameters) {
    GraphBuilder builder;
    const Value batch = builder.input({network.batchCount()});
    const Value state = builder.input({parameters.stateCount()});
    const Network::Forward forward = network.import(batch, state, parameters, builder);
    const Value gradient = gradientOf(forward, parameters, builder);

    Values learnt;
    for (int part = 0; part <= solver.histories(); ++part)
        learnt.push_back(partOf(state, part * parameters.learntCount(), parameters.learntCount(), builder));
    Values next = solver.updated(learnt, gradient, partOf(batch, Network::Stride, 1, builder), parameters, builder);
    for (const size_t place : parameters.lying())
        if (!parameters.all()[place].isLearnt())
            next.push_back(
                (forward.nextStatistics.count(place) != 0 ? forward.nextStatistics : forward.parameters).at(place));
    return finished(forward, {builder.concatenated(next, 0)}, builder);
}

StepGraph testStep(Network& network, Parameters& parameters) {
    GraphBuilder builder;
    const Value batch = builder.input({network.batchCount()});
    const Value state = builder.input({parameters.stateCount()});
    return finished(network.import(batch, state, parameters, builder), {}, builder);
}

} // namespace cv::ocl4dnn_ext::training
