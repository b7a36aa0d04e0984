#include "seeded_inputs.hpp"

#include "graph/seeding.hpp"

namespace cv::ocl4dnn_ext {
namespace {

float seededElement(ElementType type, std::minstd_rand& random, float scale) {
    if (type == ElementType::Bool)
        return static_cast<float>(random() % 2);
    return type == ElementType::Int32 ? std::round(uniform(random, -100, 100)) : uniform(random, -scale, scale);
}

} // namespace

void seedInputs(const Task& task, HostArena& arena, float scale) {
    std::minstd_rand random;
    // A prime period lines up with no tensor's shape.
    constexpr size_t period = 4099;
    std::vector<float> values(period);
    for (const Operand& input : task.inputs) {
        std::generate(values.begin(), values.end(), [&] { return seededElement(input.type, random, scale); });
        size_t index = 0;
        forEachOffset(input, [&](int offset) { arena.store(input, offset, values[index++ % period]); });
    }
    task.definition().adjustSeeds(task, arena, random);
}

} // namespace cv::ocl4dnn_ext
