#!/usr/bin/env python3
"""Trains Caffe's CIFAR-10 quick recipe with `ocl4dnn train`, and tests the result with stock OpenCV.

PICTURES holds train/CLASS/*.jpg and test/CLASS/*.jpg. Where PyTorch has a CUDA device, its step is timed too.
perf/README.md has the method.
"""

import argparse
import re
import statistics
import subprocess
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import caffe_net
import cv2
import numpy as np
from caffe_training import data_layer, datum, input_layer, layer, write_lmdb, write_mean
from numpy.typing import NDArray

BATCH = 100
RATE, MOMENTUM, DECAY = 0.001, 0.9, 0.004
SOLVER = f"""net: "train.prototxt" snapshot_prefix: "quick" max_iter: 5000 display: 250 average_loss: 50
test_iter: 100 test_interval: 1000 momentum: {MOMENTUM} weight_decay: {DECAY}
base_lr: {RATE} lr_policy: "multistep" stepvalue: 4000 gamma: 0.1
"""
Examples = tuple[NDArray[np.uint8], NDArray[np.int64]]


def quick_layers() -> str:
    def learnt(kind: str, name: str, bottom: str, settings: str, deviation: float) -> str:
        field = "convolution_param" if kind == "Convolution" else "inner_product_param"
        filler = f'weight_filler {{ type: "gaussian" std: {deviation} }}'
        return layer(
            kind, name, bottom, f"param {{ lr_mult: 1 }} param {{ lr_mult: 2 }} {field} {{ {settings} {filler} }}"
        )

    def convolution(name: str, bottom: str, columns: int, deviation: float) -> str:
        return learnt("Convolution", name, bottom, f"num_output: {columns} kernel_size: 5 pad: 2", deviation)

    def pooling(name: str, bottom: str, method: str) -> str:
        return layer("Pooling", name, bottom, f"pooling_param {{ pool: {method} kernel_size: 3 stride: 2 }}")

    return "".join(
        [
            convolution("conv1", "data", 32, 0.0001),
            pooling("pool1", "conv1", "MAX"),
            layer("ReLU", "relu1", "pool1"),
            convolution("conv2", "relu1", 32, 0.01),
            layer("ReLU", "relu2", "conv2"),
            pooling("pool2", "relu2", "AVE"),
            convolution("conv3", "pool2", 64, 0.01),
            layer("ReLU", "relu3", "conv3"),
            pooling("pool3", "relu3", "AVE"),
            learnt("InnerProduct", "ip1", "pool3", "num_output: 64", 0.1),
            learnt("InnerProduct", "ip2", "ip1", "num_output: 10", 0.1),
        ]
    )


def read_examples(folder: Path) -> Examples:
    """Shuffled, since an LMDB is read in order."""
    files = [(file, label) for label, kind in enumerate(sorted(folder.iterdir())) for file in sorted(kind.iterdir())]
    files = [files[index] for index in np.random.default_rng(1).permutation(len(files))]
    pixels = np.stack([np.asarray(cv2.imread(str(file))) for file, _ in files]).transpose(0, 3, 1, 2)
    return pixels, np.array([label for _, label in files])


def write_files(folder: Path, sets: dict[str, Examples], mean: NDArray[Any]) -> None:
    for name, examples in sets.items():
        write_lmdb(folder / name, map(datum, *examples))
    write_mean(folder / "mean.binaryproto", mean)
    sources = "".join(data_layer(name, BATCH, 'mean_file: "mean.binaryproto"', name.upper()) for name in sets)
    figures = layer("Accuracy", "accuracy", "ip2 label", "include { phase: TEST }") + layer(
        "SoftmaxWithLoss", "loss", "ip2 label"
    )
    (folder / "train.prototxt").write_text(sources + quick_layers() + figures)
    (folder / "deploy.prototxt").write_text(input_layer(1, 3, 32, 32) + quick_layers())
    (folder / "solver.prototxt").write_text(SOLVER)


def stock_accuracy(folder: Path, test: Examples, mean: NDArray[Any]) -> float:
    net = cv2.dnn.readNet(str(folder / "quick_iter_5000.caffemodel"), str(folder / "deploy.prototxt"))
    guesses = []
    for batch in np.split(test[0], len(test[0]) // BATCH):
        net.setInput(np.ascontiguousarray(batch - mean))
        guesses.append(net.forward().argmax(1))
    return float(np.mean(np.concatenate(guesses) == test[1]))


def peer_step_ms(folder: Path, data: NDArray[Any], labels: NDArray[Any]) -> dict[str, float]:
    """In strict FP32, in the faster layout and with the faster optimiser."""
    import torch
    from cudnn_peer import median_ms
    from torch_training import loss_of

    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    net = caffe_net.parse(folder / "train.prototxt")
    stored = caffe_net.read_weights(folder / "quick_iter_5000.caffemodel")

    def steps(layout: Any, is_fused: bool) -> dict[str, Callable[[], object]]:
        def placed(array: NDArray[Any]) -> Any:
            return torch.from_numpy(array).to(
                "cuda", memory_format=layout if array.ndim == 4 else torch.contiguous_format
            )

        weights = {name: [placed(blob).requires_grad_() for blob in blobs] for name, blobs in stored.items()}
        groups = [
            {"params": [blobs[index] for blobs in weights.values()], "lr": RATE * (1 + index)} for index in (0, 1)
        ]
        solver = torch.optim.SGD(groups, momentum=MOMENTUM, weight_decay=DECAY, fused=is_fused, foreach=not is_fused)
        batch = placed(data), placed(labels)
        pinned = [part.cpu().pin_memory() for part in batch]

        def step() -> Any:
            solver.zero_grad()
            loss = loss_of(net, weights, *batch)
            loss.backward()
            solver.step()
            return loss.detach()

        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(3):
                step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            loss = step()

        def from_host(_alive: object = step) -> None:
            for part, source in zip(batch, pinned, strict=True):
                part.copy_(source, non_blocking=True)
            graph.replay()
            loss.item()

        return {"with the batch's upload from pinned memory": from_host, "graph alone": graph.replay}

    ways = [steps(*way) for way in product((torch.contiguous_format, torch.channels_last), (False, True))]
    return {name: min(median_ms(way[name]) for way in ways) for name in ways[0]}


def has_cuda() -> bool:
    try:
        import torch
    except ImportError:
        return False
    return bool(torch.cuda.is_available())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pictures", type=Path, metavar="PICTURES")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new folder for the databases and the result")
    parser.add_argument("--tool", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/ocl4dnn")
    parser.add_argument("--tune", default="0", metavar="SECONDS", help="as for `ocl4dnn train`")
    arguments = parser.parse_args()
    folder = arguments.folder
    sets = {name: read_examples(arguments.pictures / name) for name in ("train", "test")}
    mean = sets["train"][0].mean(0, dtype=np.float64).astype(np.float32)
    write_files(folder, sets, mean)

    command = [arguments.tool.resolve(), "train", "--solver=solver.prototxt", "--tune", arguments.tune]
    log = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(log)
    print(
        f"ocl4dnn: {statistics.median(map(float, re.findall(r'([0-9.]+) ms a step', log))):.3f} ms a step", flush=True
    )
    if has_cuda():
        pixels, labels = (part[:BATCH] for part in sets["train"])
        for name, milliseconds in peer_step_ms(folder, np.ascontiguousarray(pixels - mean), labels).items():
            print(f"PyTorch under graph replay, {name}: {milliseconds:.3f} ms a step", flush=True)
    if hasattr(cv2.dnn, "readNetFromCaffe"):
        print(f"Accuracy with stock OpenCV {cv2.__version__}: {stock_accuracy(folder, sets['test'], mean)}")
    else:
        print(f"OpenCV {cv2.__version__} reads no Caffe files, so it has not tested the result.")


if __name__ == "__main__":
    main()
