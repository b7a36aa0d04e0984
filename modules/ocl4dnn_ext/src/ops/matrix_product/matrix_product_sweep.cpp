#include "matrix_product_sweep.hpp"

#include "ops/product/product_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job product(int rows, int depth, int columns) {
    return jobOf(MatrixProduct(), {{2, 1, rows, depth}, {1, 3, depth, columns}}, {2, 3, rows, columns});
}

namespace {

void sweepMatrixProduct(Sweep& sweep) {
    const std::vector<Job> jobs{product(67, 35, 70), amidChannels(withPlanarInput(product(1, 16, 5)), 2, 1),
                                withPlanarInput(product(9, 20, 12), 1)};
    sweep.run("product_reference", {}, jobs);
    sweep.run("product_tiled", tiled(16, 32, 4, 4, 16, 2), jobs);
    sweep.run("product_tiled", tiled(32, 32, 4, 4, 8, 1), {inHalves(scaledAndShifted(product(37, 20, 44)))});
    sweep.run("product_direct", direct(4, 2, sweep.native()),
              {jobs[0], product(9, 20, 48), inHalves(product(9, 17, 12))}, sweep.native());
    sweep.run("product_inner_product", {{"ROWS", 4}}, {product(3, 70, 12)});
}

// As attention's queries times its keys, and its weights times its values.
void sweepOnMatrixUnits(Sweep& sweep) {
    Job transposed = product(19, 40, 35);
    transposed.tasks[0].inputs[1].strides = {0, 40 * 35, 1, 40};
    const std::vector<Job> jobs{transposed, product(19, 24, 40)};
    sweep.run("product_matrix", matrix(2, 1, 1, 1, 2, 0), jobs);
    sweep.run("product_matrix", matrix(2, 1, 1, 1, 2, 0), inHalves(jobs));
}

} // namespace

OperationSweep matrixProductSweep() {
    return {{{"MatrixProduct", "RaggedTilesAndStrides", sweepMatrixProduct},
             {"MatrixProduct", "OnMatrixUnits", sweepOnMatrixUnits}}};
}

} // namespace cv::ocl4dnn_ext::test
