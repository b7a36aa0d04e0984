#include "optimize.hpp"

#include "graph/passes.hpp"
#include "ops/attention/attention.hpp"
#include "ops/convolution/convolution_passes.hpp"
#include "ops/excitation/excitation.hpp"
#include "ops/layer_norm/layer_norm.hpp"
#include "ops/reduce/reduce.hpp"

namespace cv::ocl4dnn_ext {

std::vector<std::string> optimize(Graph& graph, ElementType storage, const std::set<std::string>& inFloats,
                                  Launches launches) {
    const auto run = [&](const std::function<void(GraphEditor&)>& pass) {
        GraphEditor editor(graph);
        pass(editor);
        tidy(graph);
    };
    run(recogniseLayerNorms);
    run(recogniseReductions);
    run(foldPadding);
    run(rejoinSlices);
    if (storage == ElementType::Float16)
        run(lowerToHalves);
    run(fuseElementwise);
    run(foldAffines);
    // Folding has made room in the epilogues.
    run(fuseElementwise);
    run(recogniseAttention);
    run(repeatCheapSteps);
    run(fuseIntoParts);
    run(foldAffines);
    std::vector<std::string> halves;
    if (storage == ElementType::Float16)
        run([&](GraphEditor& editor) { halves = keepInFloats(editor, inFloats); });
    if (launches == Launches::Dear)
        run(recogniseExcitations);
    run(mergeSiblings);
    batchConvolutions(graph);
    return halves;
}

} // namespace cv::ocl4dnn_ext
