#include "packing_ahead.hpp"

#include "common/crew.hpp"
#include "compiler/verdicts.hpp"

namespace cv::ocl4dnn_ext {

PackingAhead::PackingAhead(const std::vector<Job>& jobs, const std::vector<Choice>& choices, Target& target) {
    constexpr size_t worthAThread = 256 << 10;
    // A CPU has no bus, and the packed weights of several layers would raise its peak of memory.
    for (size_t job = 0; job < choices.size() && !target.traits.isCpu; ++job) {
        const Configuration* first = choices[job].first();
        const Recipe* recipe = first ? &first->outline(jobs[job], target.traits) : nullptr;
        if (recipe && recipe->dataBytes() >= worthAThread && !target.device.isShared(recipe->data()[0]->key) &&
            storedVerdict(jobs[job], *recipe, target).value_or(Verdict{true}).passed)
            large_.push_back({job, first->keptOutline});
    }
    const auto pack = [this, &target](size_t index) { large_[index].data = target.dataOf(*large_[index].recipe); };
    if (!large_.empty())
        packing_ = std::async([this, pack] { Crew().forEach(large_.size(), 1, pack); });
}

void PackingAhead::handOver(std::vector<Choice>& choices) {
    if (packing_.valid())
        packing_.get();
    for (Packed& each : large_)
        if (const Configuration* first = choices[each.job].first(); first && first->keptOutline == each.recipe)
            choices[each.job].data = std::move(each.data);
}

} // namespace cv::ocl4dnn_ext
