#include "operations.hpp"

#include "common/crew.hpp"
#include "ops/registration.hpp"

namespace cv::ocl4dnn_ext::training {

Weights transposedMatrix(const Weights& matrix, int rows) {
    return matrix.derived("transposed from rows " + std::to_string(rows), matrix.size(), [=] {
        // A cache line of each row at a time.
        constexpr size_t band = 16;
        const Floats from = matrix.values();
        const size_t columns = from.size() / rows;
        std::vector<float> to(from.size());
        forEachPiece(divideRoundingUp(columns, band), band * rows, [&](size_t piece) {
            for (size_t row = 0; row < static_cast<size_t>(rows); ++row)
                for (size_t column = piece * band; column < std::min((piece + 1) * band, columns); ++column)
                    to[column * rows + row] = from[row * columns + column];
        });
        return to;
    });
}

const FamilyTable& trainingFamilies() {
    static const FamilyTable all = [] {
        FamilyTable table = allFamilies();
        table[&WeightGradient::definition()] = WeightGradient::families();
        table[&WindowSpread::definition()] = WindowSpread::families();
        table[&RecurrenceGradient::definition()] = RecurrenceGradient::families();
        table[&Noise::definition()] = Noise::families();
        return table;
    }();
    return all;
}

} // namespace cv::ocl4dnn_ext::training
