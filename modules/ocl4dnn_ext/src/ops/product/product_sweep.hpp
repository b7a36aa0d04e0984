// Names for the core's tunables.
#pragma once

#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

inline Defines tiled(int tileRows, int tileColumns, int threadRows, int threadColumns, int step, int split) {
    return {{"TILE_ROWS", tileRows},           {"TILE_COLUMNS", tileColumns}, {"THREAD_ROWS", threadRows},
            {"THREAD_COLUMNS", threadColumns}, {"DEPTH_STEP", step},          {"DEPTH_SPLIT", split}};
}

inline Defines streamed(int rows, int columns, int threadRows, int split) {
    return {{"TILE_ROWS", rows}, {"TILE_COLUMNS", columns}, {"THREAD_ROWS", threadRows}, {"DEPTH_SPLIT", split}};
}

inline Defines thin(int rows, int columns, int split) {
    return {{"TILE_ROWS", rows}, {"TILE_COLUMNS", columns}, {"DEPTH_SPLIT", split}};
}

inline Defines matrix(int rowFragments, int columnBlocks, int rowSubgroups, int columnSubgroups, int split,
                      int stages) {
    return {{"ROW_FRAGMENTS", rowFragments},       {"COLUMN_BLOCKS", columnBlocks}, {"ROW_SUBGROUPS", rowSubgroups},
            {"COLUMN_SUBGROUPS", columnSubgroups}, {"DEPTH_SPLIT", split},          {"STAGES", stages}};
}

inline Defines warpgroups(int columns, int count, int split, int stages, int pixelStages = 0) {
    return {{"WARPGROUP_COLUMNS", columns},
            {"WARPGROUPS", count},
            {"DEPTH_SPLIT", split},
            {"STAGES", stages},
            {"PIXEL_STAGES", pixelStages}};
}

inline Defines direct(int rows, int vectors, const Target& target) {
    return {{"ROWS", rows}, {"VECTORS", vectors}, {"VECTOR", target.traits.vectorWidth}};
}

} // namespace cv::ocl4dnn_ext::test
