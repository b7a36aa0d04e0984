"""The gradient of each kind of layer, against finite differences in float64."""

import caffe_net
import numpy as np
import pytest
from caffe_training import layer
from float64_layers import loss_of, slopes_of, widened
from project import NOISE, convolution, loss, pooling, product, scale, seeded_examples

SHAPE = 3, 2, 7, 6


def probe(name, bottom):
    """Adds a weight to each element, so its gradient is that of its bottom."""
    return layer("Bias", name, bottom, f"bias_param {{ axis: 0 num_axes: -1 filler {NOISE} }}")


NETWORKS = {
    "convolutions": [
        convolution("plain", "x", 4, "kernel_size: 3 pad: 1"),
        convolution("depthwise", "plain", 4, "kernel_size: 3 group: 4 pad: 2 dilation: 2"),
        convolution("grouped", "depthwise", 6, "kernel_size: 3 group: 2 stride: 2"),
        convolution("pointwise", "grouped", 2, "kernel_size: 1"),
        # Small, since a saturated softmax leaves FP32 few digits of its gradient.
        product("hidden", "pointwise", 5, filler='{ type: "gaussian" std: 0.05 }'),
        product("scores", "hidden", 3, "transpose: true"),
        loss("scores"),
    ],
    "poolings and normalizations": [
        layer("BatchNorm", "normal", "x"),
        scale("scaled", "normal"),
        layer("Concat", "four", "scaled x"),
        layer("LRN", "across", "four", "lrn_param { local_size: 3 alpha: 0.7 k: 1.5 }"),
        pooling("largest", "across", "pool: MAX kernel_size: 3 stride: 2"),
        layer("LRN", "within", "largest", "lrn_param { local_size: 3 alpha: 0.5 norm_region: WITHIN_CHANNEL }"),
        pooling("mean", "within", "pool: AVE kernel_size: 3 stride: 1 pad: 1"),
        pooling("overhanging", "mean", "pool: AVE kernel_size: 2 stride: 2"),
        pooling("whole", "overhanging", "pool: AVE global_pooling: true"),
        pooling("peak", "across", "pool: MAX global_pooling: true"),
        layer("EuclideanLoss", "distance", "whole peak", "loss_weight: 0.5"),
    ],
    "activations, sums and reshapes": [
        layer("ReLU", "relu", "x"),
        layer("ReLU", "leaky", "x", "relu_param { negative_slope: 0.1 }"),
        layer("PReLU", "prelu", "x"),
        layer("ELU", "elu", "x"),
        layer("Eltwise", "sum", "relu leaky prelu elu", "eltwise_param { coeff: [1, -2, 0.5, 1] }"),
        layer("TanH", "tanh", "sum"),
        layer("Sigmoid", "sigmoid", "x"),
        layer("Eltwise", "gated", "tanh sigmoid", "eltwise_param { operation: PROD }"),
        layer("AbsVal", "abs", "x"),
        layer("Power", "power", "abs", "power_param { power: 1.5 scale: 2 shift: 0.1 }"),
        layer("ReLU6", "six", "power"),
        layer("BNLL", "soft", "x"),
        layer("Log", "log", "soft"),
        layer("Exp", "exp", "gated"),
        layer("Eltwise", "max", "six log exp", "eltwise_param { operation: MAX }"),
        layer("Softmax", "softmax", "max"),
        layer("Concat", "wide", "softmax gated", "concat_param { axis: 3 }"),
        layer("Permute", "turned", "wide", "permute_param { order: [0, 3, 1, 2] }"),
        layer("Reshape", "reshaped", "turned", "reshape_param { shape { dim: [3, 4, -1] } }"),
        layer("Flatten", "flat", "reshaped"),
        loss("flat", "loss_param { ignore_label: 1 }"),
        layer("SigmoidCrossEntropyLoss", "entropy", "sum sigmoid", "loss_weight: 0.01"),
    ],
    "dropout": [
        layer("Dropout", "dropped", "x", "dropout_param { dropout_ratio: 0.25 }"),
        product("scores", "dropped", 3),
        loss("scores"),
    ],
}


@pytest.mark.parametrize("name", NETWORKS)
def test_they_match_finite_differences(project, name):
    data, labels = seeded_examples(SHAPE, 3)
    value, stored, gradients = project.gradients(probe("x", "data") + "".join(NETWORKS[name]), len(data))
    net, weights = caffe_net.parse("net.prototxt"), widened(stored)
    kept = gradients[b"x"][0] != 0
    assert name != "dropout" or 0.65 < kept.mean() < 0.85

    def exact_loss():
        return loss_of(net, weights, data, labels, kept)

    assert value == pytest.approx(exact_loss(), rel=2e-5)
    for owner, blobs in weights.items():
        for blob, gradient in zip(blobs, gradients[owner], strict=True):
            slopes = slopes_of(exact_loss, blob)
            assert owner == b"normal" or abs(slopes).max() > 1e-3
            np.testing.assert_allclose(gradient, slopes, rtol=0, atol=1e-5 * abs(slopes).max(), err_msg=owner.decode())
