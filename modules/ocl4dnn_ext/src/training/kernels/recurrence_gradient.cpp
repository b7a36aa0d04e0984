// Each step's product is a 1x1 convolution, which the core computes with backward_epilogue.h for its epilogue.
#include "graph/host_arena.hpp"
#include "graph/seeding.hpp"
#include "operations.hpp"
#include "ops/product/product.hpp"

#include <array>
#include <cmath>

namespace cv::ocl4dnn_ext::training {
namespace {

#include "training_arguments.h"

const Recurrence& forwardOf(const Task& task) {
    return task.as<RecurrenceGradient>()->forward;
}

// One unit of one sample, on its way back. It takes the step before from the located task's own output.
class Walk {
public:
    Walk(const Task& task, const HostArena& arena, int sample, int unit)
        : task_(task), arena_(arena), shape_(task.outputs[0].shape), sample_(sample), unit_(unit) {}

    int timeOf(int step) const { return forwardOf(task_).isReversed ? step : shape_[0] - 1 - step; }

    // The steps must come in order.
    std::array<double, 4> gatesAt(int step) {
        const int place = (timeOf(step) * shape_[1] + sample_) * shape_[2] + unit_;
        const auto input = [&](size_t index, int offset) { return double{arena_.floats(task_.inputs[index])[offset]}; };
        const double ofHidden = input(0, place) + (step > 0 ? throughGates(timeOf(step - 1)) : 0);
        if (forwardOf(task_).cell == PLAIN_CELL) {
            const double hidden = input(1, place);
            return {ofHidden *
                    (forwardOf(task_).candidateActivation == TANH ? 1 - hidden * hidden : hidden * (1 - hidden))};
        }
        const auto gate = [&](int index) { return 1 / (1 + std::exp(-input(1, 4 * place + index))); };
        const auto slope = [&](int index) { return gate(index) * (1 - gate(index)); };
        const double candidate = std::tanh(input(1, 4 * place + 3));
        const double squashed = std::tanh(input(2, place));
        const double ofCell = carry_ + ofHidden * gate(2) * (1 - squashed * squashed);
        carry_ = ofCell * gate(1);
        return {ofCell * candidate * slope(0), ofCell * input(3, place) * slope(1), ofHidden * squashed * slope(2),
                ofCell * gate(0) * (1 - candidate * candidate)};
    }

private:
    double throughGates(int time) const {
        const float* gates = arena_.floats(task_.outputs[0]) + (time * shape_[1] + sample_) * shape_[2] * shape_[3];
        const Floats weights = forwardOf(task_).weights.values();
        double sum = 0;
        // A kernel's NaN must not excuse the next one.
        for (size_t i = 0; i < static_cast<size_t>(shape_[2]) * shape_[3]; ++i)
            sum += std::isfinite(gates[i]) ? double{gates[i]} * weights[i * shape_[2] + unit_] : 0;
        return sum;
    }

    const Task& task_;
    const HostArena& arena_;
    const Shape& shape_;
    int sample_;
    int unit_;
    double carry_ = 0;
};

class RecurrenceGradientDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        return "recurrence_gradient gates " + std::to_string(forwardOf(task).gates());
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        using History = std::vector<std::array<double, 4>>;
        return [&task, &arena, units = std::map<Shape, History>()](size_t /*output*/, const Shape& at) mutable {
            History& history = units[{at[1], at[2]}];
            if (Walk walk(task, arena, at[1], at[2]); history.empty()) {
                history.resize(task.outputs[0].shape[0]);
                for (int step = 0; step < task.outputs[0].shape[0]; ++step)
                    history[walk.timeOf(step)] = walk.gatesAt(step);
            }
            return static_cast<float>(history[at[0]][at[3]]);
        };
    }

    bool runOnHost(const Task& task, HostArena& arena) const override {
        const Operand& output = task.outputs[0];
        for (int sample = 0; sample < output.shape[1]; ++sample) {
            std::vector<Walk> walks;
            for (int unit = 0; unit < output.shape[2]; ++unit)
                walks.emplace_back(task, arena, sample, unit);
            for (int step = 0; step < output.shape[0]; ++step) {
                float* gates = arena.floats(output) +
                               (walks[0].timeOf(step) * output.shape[1] + sample) * output.shape[2] * output.shape[3];
                for (Walk& walk : walks) {
                    const std::array<double, 4> own = walk.gatesAt(step);
                    for (int gate = 0; gate < output.shape[3]; ++gate)
                        *gates++ = static_cast<float>(own[gate]);
                }
            }
        }
        return true;
    }

    double arithmeticOf(const Task& task) const override { return 2.0 * task.outputs[0].shape[2]; }
    bool accepts(const Operand& view, Use /*use*/) const override { return view.isDense(); }
    CheckRules checkRules(const Task& /*task*/) const override { return {1, std::nullopt, 0, true}; }

    void tameWeights(Task& task) const override { tame(task.as<RecurrenceGradient>()->forward.weights); }
};

BackwardArguments argumentsOf(const Job& job) {
    const Task& task = job.task();
    const Shape& shape = task.outputs[0].shape;
    const auto offsetOf = [&](size_t input) { return task.inputs[std::min(input, task.inputs.size() - 1)].offset; };
    return {shape[0],    shape[1],    divisorOf(shape[2]), forwardOf(task).isReversed, offsetOf(0),
            offsetOf(1), offsetOf(2), offsetOf(3),         task.outputs[0].offset,     job.scratchOffset};
}

Defines cellDefines(const Job& job) {
    return {{"CELL", forwardOf(job.task()).cell}, {"ACTIVATION", forwardOf(job.task()).candidateActivation}};
}

Launch plainStep(const Job& job, bool isFirst, const DeviceTraits& traits) {
    const Weights weights = isFirst ? Weights(std::vector<float>(1)) : forwardOf(job.task()).weights;
    return launchOf(
        {"backward_step", cellDefines(job).add({{"GROUP_SIZE", plainGroupSize(traits)}, {"IS_FIRST", isFirst}})},
        elementCount(job.task().outputs[0].shape, 1, 3), {Arena(), Arena(), dataOf(weights), byValue(argumentsOf(job))},
        {{"reversed", forwardOf(job.task()).isReversed}, {"later steps", job.task().outputs[0].shape[0] > 2}});
}

Recipe recipeWith(Launch step, const Job& job, const DeviceTraits& traits) {
    const Shape& shape = job.task().outputs[0].shape;
    Recipe recipe{{plainStep(job, true, traits)}, sizeof(float) * shape[1] * shape[2]};
    step.repeats = shape[0] - 1;
    step.readsItsNumber = true;
    if (step.repeats > 0)
        recipe.launches.push_back(std::move(step));
    return recipe;
}

Product productOf(const Job& job) {
    const Operand& output = job.task().outputs[0];
    const int depth = output.shape[2] * output.shape[3];
    Operand gates = denseOperand({1, 1, output.shape[1], depth}, 0);
    gates.offset = output.offset;
    Product product(gates, {}, 1, {denseOperand({1, 1, output.shape[1], output.shape[2]}, 0)});
    product.weights = transposedMatrix(forwardOf(job.task()).weights, depth);
    return product;
}

std::vector<Configuration> offer(const ProductKernel& kernel, const Job& job, const DeviceTraits& traits) {
    std::vector<Configuration> offered = kernel.offer({productOf(job)}, traits);
    for (Configuration& each : offered)
        each.microseconds = job.task().outputs[0].shape[0] * std::hypot(each.microseconds, traits.launchInterval);
    return offered;
}

Recipe recipe(const ProductKernel& kernel, const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    Launch step = kernel.launch({productOf(job)}, tunables, traits);
    step.program.prelude = "backward_epilogue.h";
    step.program.defines.add(cellDefines(job)).add({{"OWN_EPILOGUE", 1}});
    const Bytes own = byValue(argumentsOf(job));
    auto& problem = std::get<Bytes>(step.arguments.back());
    problem.insert(problem.end(), own.begin(), own.end());
    return recipeWith(std::move(step), job, traits);
}

} // namespace

const Definition& RecurrenceGradient::definition() {
    static const RecurrenceGradientDefinition definition;
    return definition;
}

std::vector<Family> RecurrenceGradient::families() {
    std::vector<Family> all;
    for (const auto kernel : {matrixKernel, tiledKernel, directKernel, innerProductKernel})
        all.push_back(familyAround("backward_", kernel(), offer, recipe));
    all.push_back({"backward_reference",
                   [](const Job& /*job*/, const DeviceTraits& /*traits*/) {
                       return std::vector<Configuration>{{{}, lastResort}};
                   },
                   [](const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
                       return recipeWith(plainStep(job, false, traits), job, traits);
                   }});
    return all;
}

} // namespace cv::ocl4dnn_ext::training
