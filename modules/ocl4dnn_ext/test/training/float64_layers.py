"""Caffe's layers as they are in training, written plainly in float64. There is no backward pass here."""

import numpy as np
from caffe_net import first
from numpy.lib.stride_tricks import sliding_window_view


def windows(x, size, stride, pads, filling=0.0, dilation=1):
    """[image][channel][y][x][tap's y][tap's x]"""
    padded = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=filling)
    reach = (size - 1) * dilation + 1
    return sliding_window_view(padded, (reach, reach), (2, 3))[:, :, ::stride, ::stride, ::dilation, ::dilation]


def convolution(x, p, own):
    pads = [(first(p.pad, 0),) * 2] * 2
    taps = windows(x, p.kernel_size[0], first(p.stride, 1), pads, dilation=first(p.dilation, 1))
    groups = zip(np.split(taps, p.group, 1), np.split(own[0], p.group), strict=True)
    return np.concatenate([np.einsum("ncyxij,kcij->nkyx", *group) for group in groups], 1) + own[1][:, None, None]


def pooling(x, p):
    if p.global_pooling:
        return (np.max if p.pool == p.MAX else np.mean)(x, (2, 3), keepdims=True)
    size, stride, pad = p.kernel_size[0], first(p.stride, 1), first(p.pad, 0)
    # The last window may hang over the padding, and does not count what it finds there.
    overhang = [(0, -(length + 2 * pad - size) % stride) for length in x.shape[2:]]
    padded = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)], constant_values=-np.inf if p.pool == p.MAX else 0)
    return (np.nanmax if p.pool == p.MAX else np.nanmean)(windows(padded, size, stride, overhang, np.nan), (4, 5))


def lrn(x, p):
    half = (p.local_size // 2,) * 2
    if p.norm_region == p.WITHIN_CHANNEL:
        return x * (1 + p.alpha * windows(x * x, p.local_size, 1, [half, half]).mean((4, 5))) ** -p.beta
    squares = sliding_window_view(np.pad(x * x, [(0, 0), half, (0, 0), (0, 0)]), p.local_size, 1)
    return x * (p.k + p.alpha * squares.mean(-1)) ** -p.beta


def batch_norm(x, p):
    return (x - x.mean((0, 2, 3), keepdims=True)) / np.sqrt(x.var((0, 2, 3), keepdims=True) + p.eps)


def eltwise(inputs, p):
    if p.operation == p.SUM:
        return sum(factor * x for factor, x in zip(p.coeff or [1] * len(inputs), inputs, strict=True))
    return (np.prod if p.operation == p.PROD else np.max)(inputs, 0)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def softmax_loss(x, labels, p):
    counted = labels != p.ignore_label if p.HasField("ignore_label") else labels >= 0
    return -np.log(softmax(x)[counted, labels[counted]]).mean()


def output_of(layer, inputs, own, kept):
    x = inputs[0]
    return {
        b"AbsVal": lambda: abs(x),
        b"BatchNorm": lambda: batch_norm(x, layer.batch_norm_param),
        b"Bias": lambda: x + own[0],
        b"BNLL": lambda: np.logaddexp(x, 0),
        b"Concat": lambda: np.concatenate(inputs, layer.concat_param.axis),
        b"Convolution": lambda: convolution(x, layer.convolution_param, own),
        b"Dropout": lambda: x * kept / (1 - layer.dropout_param.dropout_ratio),
        b"Eltwise": lambda: eltwise(inputs, layer.eltwise_param),
        b"ELU": lambda: np.where(x > 0, x, layer.elu_param.alpha * np.expm1(x)),
        b"EuclideanLoss": lambda: ((x - inputs[1]) ** 2).sum() / (2 * len(x)),
        b"Exp": lambda: np.exp(x),
        b"Flatten": lambda: x.reshape(len(x), -1),
        b"InnerProduct": lambda: (
            x.reshape(len(x), -1) @ (own[0] if layer.inner_product_param.transpose else own[0].T) + own[1]
        ),
        b"Log": lambda: np.log(x),
        b"LRN": lambda: lrn(x, layer.lrn_param),
        b"Permute": lambda: x.transpose(layer.permute_param.order),
        b"Pooling": lambda: pooling(x, layer.pooling_param),
        b"Power": lambda: (x * layer.power_param.scale + layer.power_param.shift) ** layer.power_param.power,
        b"PReLU": lambda: np.where(x > 0, x, x * own[0][:, None, None]),
        b"ReLU": lambda: np.where(x > 0, x, x * layer.relu_param.negative_slope),
        b"ReLU6": lambda: np.clip(x, 0, 6),
        b"Reshape": lambda: x.reshape(layer.reshape_param.shape.dim),
        b"Scale": lambda: x * own[0][:, None, None] + own[1][:, None, None],
        b"Sigmoid": lambda: 1 / (1 + np.exp(-x)),
        b"SigmoidCrossEntropyLoss": lambda: (np.logaddexp(x, 0) - x * inputs[1]).sum() / len(x),
        b"Softmax": lambda: softmax(x),
        b"SoftmaxWithLoss": lambda: softmax_loss(x, inputs[1], layer.loss_param),
        b"TanH": lambda: np.tanh(x),
    }[layer.type]()


def loss_of(net, weights, data, labels, kept=None):
    """`kept` is a Dropout's mask."""
    blobs, total = {b"data": data.astype(np.float64), b"label": labels}, 0
    for layer in net.layer[1:]:
        blobs[layer.name] = output_of(layer, [blobs[name] for name in layer.bottom], weights.get(layer.name), kept)
        total += first(layer.loss_weight, b"Loss" in layer.type) * blobs[layer.name].sum()
    return total


def slopes_of(loss, blob):
    """By central differences. `loss` reads the blob."""
    stride, slopes = 1e-6, np.empty_like(blob)
    for index in np.ndindex(blob.shape):
        middle = blob[index]
        blob[index] = middle + stride
        higher = loss()
        blob[index] = middle - stride
        slopes[index] = (higher - loss()) / (2 * stride)
        blob[index] = middle
    return slopes


def widened(weights):
    return {name: [blob.astype(np.float64) for blob in blobs] for name, blobs in weights.items()}
