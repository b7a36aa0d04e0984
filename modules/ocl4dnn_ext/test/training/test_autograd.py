"""The gradients of whole networks, against PyTorch's in float64."""

import caffe_net
import numpy as np
import pytest
import torch
from caffe_training import layer
from cifar10 import quick_layers
from project import convolution, loss, pooling, product, scale, seeded_examples
from torch_training import loss_of

MSRA = '{ type: "msra" }'


def block(name, bottom, columns, settings):
    return (
        convolution(f"{name}/sums", bottom, columns, f"{settings} bias_term: false", MSRA)
        + layer("BatchNorm", f"{name}/normal", f"{name}/sums")
        + scale(f"{name}/scaled", f"{name}/normal")
        + layer("ReLU", name, f"{name}/scaled")
    )


NETWORKS = {
    "CIFAR-10 quick": quick_layers().replace("lr_mult: 2", "lr_mult: 1") + loss("ip2"),
    "like AlexNet": convolution("c1", "data", 24, "kernel_size: 5 stride: 2", MSRA)
    + layer("ReLU", "r1", "c1")
    + layer("LRN", "n1", "r1", "lrn_param { alpha: 0.1 }")
    + pooling("p1", "n1", "pool: MAX kernel_size: 3 stride: 2")
    + convolution("c2", "p1", 32, "kernel_size: 3 pad: 1 group: 2", MSRA)
    + layer("ReLU", "r2", "c2")
    + product("f1", "r2", 256, filler=MSRA)
    + layer("ReLU", "r3", "f1")
    + product("f2", "r3", 10, filler=MSRA)
    + loss("f2"),
    "residual and depthwise": block("stem", "data", 16, "kernel_size: 3 pad: 1 stride: 2")
    + block("wide", "stem", 48, "kernel_size: 1")
    + block("depthwise", "wide", 48, "kernel_size: 3 pad: 1 group: 48")
    + block("narrow", "depthwise", 16, "kernel_size: 1")
    + layer("Eltwise", "sum", "stem narrow")
    + layer("Concat", "both", "sum stem")
    + block("down", "both", 32, "kernel_size: 3 pad: 1 stride: 2")
    + pooling("mean", "down", "pool: AVE global_pooling: true")
    + product("scores", "mean", 10, filler=MSRA)
    + loss("scores"),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_they_match_within_1e_4(project, name):
    data, labels = seeded_examples((16, 3, 32, 32), 10)
    value, stored, gradients = project.gradients(NETWORKS[name], len(data))
    weights = {
        owner: [torch.tensor(blob).double().requires_grad_() for blob in blobs] for owner, blobs in stored.items()
    }
    exact = loss_of(caffe_net.parse("net.prototxt"), weights, torch.tensor(data).double(), torch.tensor(labels))
    exact.backward()
    assert value == pytest.approx(exact.item(), rel=1e-4)
    for owner in (owner for owner in weights if not owner.endswith(b"/normal")):
        for blob, gradient in zip(weights[owner], gradients[owner], strict=True):
            right = blob.grad.numpy()
            np.testing.assert_allclose(gradient, right, rtol=0, atol=1e-4 * abs(right).max(), err_msg=owner.decode())
