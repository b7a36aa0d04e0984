"""A small convolutional network learns Fashion-MNIST."""

import re
from pathlib import Path

import cv2
import fashion
import numpy as np
import pytest
from caffe_training import data_layer, datum, input_layer, layer, write_lmdb
from project import convolution, loss, pooling, product

XAVIER = '{ type: "xavier" }'
BODY = (
    convolution("features", "data", 16, "kernel_size: 5 stride: 2", XAVIER)
    + layer("ReLU", "relu", "features")
    + pooling("pooled", "relu", "pool: MAX kernel_size: 2 stride: 2")
    + product("scores", "pooled", 10, filler=XAVIER)
)


def test_it_passes_80_percent_and_stock_opencv_agrees(project):
    del project.environment["POCL_EXTRA_BUILD_FLAGS"]
    pictures, labels = fashion.examples("t10k", 2000)
    write_lmdb(Path("train"), map(datum, *fashion.examples("train", 20000)))
    write_lmdb(Path("test"), map(datum, pictures, labels))
    sources = "".join(data_layer(name, 50, "scale: 0.00390625", name.upper()) for name in ("train", "test"))
    project.write(
        sources + BODY + layer("Accuracy", "accuracy", "scores label", "include { phase: TEST }") + loss("scores"),
        'type: "Adam" momentum: 0.9 base_lr: 0.01 lr_policy: "poly" power: 1 max_iter: 800 display: 100 '
        "test_iter: 40 test_interval: 400",
    )
    accuracies = list(map(float, re.findall(r"Test at iteration \d+: accuracy ([^,]+)", project.train())))
    assert len(accuracies) == 3
    assert accuracies[0] < 0.3 < 0.8 < accuracies[2]

    Path("deploy.prototxt").write_text(input_layer(*pictures.shape) + BODY)
    net = cv2.dnn.readNet("run_iter_800.caffemodel", "deploy.prototxt")
    net.setInput(pictures / np.float32(256))
    assert (net.forward().argmax(1) == labels).mean() == pytest.approx(accuracies[2], abs=1 / len(labels))
