#include "attention.hpp"

#include "ops/whole_sweep.hpp"
#include "tuning/sweep_jobs.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepAttention(Sweep& sweep) {
    const Expression scaled = Expression() * 0.5F;
    const Job odd = jobOf(Attention{apply(Function::Where, {Expression::input(1), scaled, -infinity}), true},
                          {{2, 3, 9, 7}, {2, 1, 7, 70}, {2, 1, 70, 10}, {2, 1, 9, 70}}, {2, 3, 9, 10});
    Job aligned = jobOf(Attention{scaled}, {{1, 2, 16, 8}, {1, 2, 8, 21}, {1, 2, 21, 16}}, {1, 2, 16, 16});
    aligned.tasks[0].inputs[1].strides = {336, 8, 1, 16};
    sweep.run("attention", {{"QUERY_VECTORS", 2}, {"GROUP_SIZE", 32}}, {odd});
    sweep.run("attention", {{"QUERY_VECTORS", 1}, {"GROUP_SIZE", 16}}, {inHalves(aligned)});

    Job masked =
        jobOf(*odd.as<Attention>(), {{2, 2, 19, 40}, {2, 1, 40, 37}, {2, 1, 37, 72}, {2, 1, 19, 37}}, {2, 2, 19, 72});
    masked.tasks[0].inputs[1].strides = {1480, 1480, 1, 40};
    sweep.run("attention_matrix", {{"QUERY_SUBGROUPS", 1}, {"KEY_SPLIT", 2}}, {masked});
    sweep.run("attention_matrix", {{"QUERY_SUBGROUPS", 2}, {"KEY_SPLIT", 1}}, {inHalves(masked)});
}

} // namespace

OperationSweep attentionSweep() {
    return {{{"Attention", "MaskedAndPlain", sweepAttention}}};
}

} // namespace cv::ocl4dnn_ext::test
