#include "sweep_jobs.hpp"

#include <algorithm>
#include <random>

namespace cv::ocl4dnn_ext::test {

std::vector<float> seeded(size_t count, float limit) {
    std::mt19937 random(count);
    std::uniform_real_distribution<float> uniform(-limit, limit);
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return uniform(random); });
    return values;
}

Job jobOf(Operation operation, const std::vector<Shape>& inputs, const Shape& output) {
    Task task{{std::move(operation), {}, {denseOperand(output, 0)}}};
    for (const Shape& input : inputs)
        task.inputs.push_back(denseOperand(input, static_cast<int>(task.inputs.size()) + 1));
    return {{task}};
}

Job jobOf(Operation operation, const Shape& shape) {
    return jobOf(std::move(operation), {shape}, shape);
}

Job inHalves(Job job) {
    job.changeEachOperand([](Operand& operand) {
        if (operand.type == ElementType::Float32)
            operand.type = ElementType::Float16;
    });
    return job;
}

std::vector<Job> inHalves(std::vector<Job> jobs) {
    for (Job& job : jobs)
        job = inHalves(job);
    return jobs;
}

Job together(const std::vector<Job>& jobs) {
    Job joined;
    for (Job job : jobs) {
        job.changeEachOperand([&](Operand& operand) { operand.storage += 8 * static_cast<int>(joined.tasks.size()); });
        joined.tasks.push_back(job.task());
    }
    return joined;
}

Job followedBy(Job job, const Expression& next, const std::vector<Shape>& sides) {
    Task& task = job.tasks[0];
    std::vector<Expression> inputs{task.epilogue};
    for (const Shape& side : sides) {
        inputs.push_back(Expression::input(static_cast<int>(task.epilogue.inputCount() + inputs.size()) - 1));
        task.inputs.push_back(denseOperand(side, static_cast<int>(task.inputs.size()) + 1));
    }
    task.epilogue = next.of(inputs);
    return job;
}

Job scaledAndShifted(const Job& job) {
    Shape side(job.task().outputs[0].shape.size(), 1);
    side.back() = job.task().outputs[0].shape.back();
    return followedBy(job, Expression::input(0) * Expression::input(1) + Expression::input(2), {side, side});
}

Job amidChannels(Job job, int before, int after) {
    Operand& output = job.tasks[0].outputs[0];
    Shape whole = output.shape;
    whole.back() += before + after;
    output.strides = denseStrides(whole);
    output.offset = before;
    return job;
}

Job withPlanarInput(Job job, size_t input) {
    Operand& image = job.tasks[0].inputs[input];
    image.strides = permuted(denseStrides(permuted(image.shape, {0, 3, 1, 2})), {0, 2, 3, 1});
    return job;
}

} // namespace cv::ocl4dnn_ext::test
