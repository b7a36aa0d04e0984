// The host side of product_epilogue.h.
#pragma once

#include "product.hpp"

namespace cv::ocl4dnn_ext {

// Whether an epilogue can read a side input of this shape: it varies along both of an image's axes, or along neither.
bool fitsProductEpilogue(const Shape& side, const Shape& output);

bool writesVectors(const Products& products, int width);

// What finishing a work-item's `sums` may take on top of them.
int epilogueRegisters(const Products& products, int sums);

Defines epilogueDefines(const Products& products, int vector, bool vectorsSpanGroups = false);
// For the product of that number, whose biases start at `biasOffset`.
Epilogue epilogueOf(const Products& products, size_t number = 0, int biasOffset = 0);

CodePaths pathsOfEpilogue(const Product& product);

// Each product's in turn, padded for the widest vector.
DeviceData biasesOf(const Products& products);
int paddedBiasCount(size_t columns);

} // namespace cv::ocl4dnn_ext
