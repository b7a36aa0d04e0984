"""The training phase of a Caffe network in PyTorch: the peer in the benchmark, and the reference for gradients."""

import torch
import torch.nn.functional as F
from caffe_net import Message, first

Weights = dict[bytes, list[torch.Tensor]]


def _pooled(x: torch.Tensor, param: Message) -> torch.Tensor:
    if param.global_pooling:
        return x.mean((2, 3), keepdim=True)
    pool = F.max_pool2d if param.pool == param.MAX else F.avg_pool2d
    return pool(x, param.kernel_size[0], first(param.stride, 1), first(param.pad, 0), ceil_mode=True)


def _output(layer: Message, inputs: list[torch.Tensor], own: list[torch.Tensor]) -> torch.Tensor:
    x = inputs[0]
    match layer.type:
        case b"Convolution":
            p = layer.convolution_param
            steps = first(p.stride, 1), first(p.pad, 0), first(p.dilation, 1)
            return F.conv2d(x, own[0], own[1] if p.bias_term else None, *steps, p.group)
        case b"InnerProduct":
            return F.linear(x.flatten(1), *own)
        case b"Pooling":
            return _pooled(x, layer.pooling_param)
        case b"ReLU":
            return F.relu(x)
        case b"LRN":
            p = layer.lrn_param
            return F.local_response_norm(x, p.local_size, p.alpha, p.beta, p.k)
        case b"BatchNorm":
            return F.batch_norm(x, None, None, training=True, eps=layer.batch_norm_param.eps)
        case b"Scale":
            return x * own[0][:, None, None] + own[1][:, None, None]
        case b"Eltwise":
            return x + inputs[1]
        case b"Concat":
            return torch.cat(inputs, 1)
        case b"SoftmaxWithLoss":
            return F.cross_entropy(x, inputs[1])
    raise ValueError(f"{layer.name.decode()}: layer type {layer.type.decode()} is not supported")


def loss_of(net: Message, weights: Weights, data: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The last layer must be the loss."""
    blobs = {b"data": data, b"label": labels}
    for layer in net.layer:
        if layer.bottom and layer.type != b"Accuracy":
            blobs[layer.top[0]] = _output(layer, [blobs[name] for name in layer.bottom], weights.get(layer.name, []))
    return blobs[net.layer[-1].top[0]]
