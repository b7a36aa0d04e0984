"""Trains the digit detector for a given time, and writes its Caffe files."""

import argparse
import contextlib
import math
import mmap
import multiprocessing
import os
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from scenes import MOST_DIGITS, Array, Studio, load_fonts
from topology import (
    CENTRE_VARIANCE,
    CLASSES,
    CONVOLUTIONS,
    LEVELS,
    PRIOR_ASPECT,
    SIDE,
    SIZE_VARIANCE,
    priors,
    write_caffe,
)
from torch import Tensor, nn
from torch.nn import functional

CHUNK = 128
FIRST_SEED = 1_000_000  # Lower seeds are left for measuring.
LEARNING_RATE = 6e-3
MATCHING_OVERLAP, NEARBY_OVERLAP = 0.42, 0.25


def shared_array(shape: tuple[int, ...], kind: type) -> Array:
    return np.frombuffer(mmap.mmap(-1, math.prod(shape) * np.dtype(kind).itemsize), kind).reshape(shape)


class ScenePool:
    """Other processes draw scenes while training runs; batches come from all that have arrived."""

    def __init__(self, glyphs: Path, chunks: int) -> None:
        self.fonts = load_fonts(glyphs)
        self.drawn_images = shared_array((chunks, CHUNK, SIDE, SIDE), np.uint8)
        self.drawn_digits = shared_array((chunks, CHUNK, MOST_DIGITS, 5), np.float32)
        self.is_drawn = shared_array((chunks,), np.uint8)
        self.chunks = 0
        count = max(len(os.sched_getaffinity(0)) - 2, 1)
        for first in range(count):
            share = range(first, chunks, count)
            multiprocessing.get_context("fork").Process(target=self.draw, args=(share,), daemon=True).start()
        # CUDA must not start before the forks.
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.images = torch.empty(self.drawn_images.shape, dtype=torch.uint8, device=self.device)
        self.digits = torch.empty(self.drawn_digits.shape, device=self.device)

    def draw(self, chunks: range) -> None:
        os.nice(10)
        for chunk in chunks:
            studio = Studio(self.fonts, FIRST_SEED + chunk, channels=1)
            for index in range(CHUNK):
                height = int(studio.between(SIDE, 1.2 * SIDE))
                width = int(height * (studio.between(1.25, 1.8) if studio.chance(0.8) else studio.between(0.56, 1.25)))
                scene = studio.scene(width, height)
                self.drawn_images[chunk, index] = cv2.resize(scene.image, (SIDE, SIDE))
                scene.digits[:, 0] += 1
                scene.digits[:, 1:] *= SIDE / np.array([width, height, width, height])
                self.drawn_digits[chunk, index, : len(scene.digits)] = scene.digits
            self.is_drawn[chunk] = 1

    def collect(self) -> None:
        for chunk in np.flatnonzero(self.is_drawn):
            self.images[self.chunks] = torch.from_numpy(self.drawn_images[chunk])
            self.digits[self.chunks] = torch.from_numpy(self.drawn_digits[chunk])
            self.is_drawn[chunk] = 0
            self.chunks += 1

    def batch(self, size: int) -> tuple[Tensor, Tensor]:
        """Images from -1 to 1, and rows of class and box, padded with zeros."""
        chosen = torch.randint(self.chunks * CHUNK, (size,), device=self.device)
        images = self.images.flatten(0, 1)[chosen, None] / 127.5 - 1
        contrast, brightness = torch.rand(2, size, 1, 1, 1, device=self.device)
        images = (images * (0.6 + 0.7 * contrast) + 0.4 * (brightness - 0.5)).clamp(-1, 1)
        return images, self.digits.flatten(0, 1)[chosen]


def build_network() -> nn.ModuleDict:
    network = nn.ModuleDict()
    for layer in CONVOLUTIONS:
        shape = (layer.inputs, layer.outputs, layer.kernel, layer.stride, layer.kernel // 2)
        convolution = nn.Conv2d(*shape, groups=layer.groups, bias=layer.is_head)
        rest = [] if layer.is_head else [nn.BatchNorm2d(layer.outputs), nn.ReLU(inplace=True)]
        network[layer.name] = nn.Sequential(convolution, *rest)
    for level in LEVELS:
        # Nearly every prior is background; starting there keeps the first steps calm.
        network[f"{level.source}_conf"][0].bias.data[::CLASSES] = 7
    return network


def predict(network: nn.ModuleDict, images: Tensor) -> tuple[Tensor, Tensor]:
    maps = {"data": images}
    for layer in CONVOLUTIONS:
        maps[layer.name] = network[layer.name](maps[layer.source]).contiguous(memory_format=torch.channels_last)

    def rows(head: str, width: int) -> Tensor:
        parts = [maps[f"{level.source}_{head}"].permute(0, 2, 3, 1).reshape(len(images), -1, width) for level in LEVELS]
        return torch.cat(parts, 1).float()

    return rows("loc", 4), rows("conf", CLASSES)


def match(digits: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each prior's class, its offsets to the nearest digit, and whether that is near enough to learn them."""
    centres = (digits[..., 1:3] + digits[..., 3:]) / 2
    sizes = (digits[..., 3:] - digits[..., 1:3]).clamp(min=0.01)
    # Digits are matched as if all had the priors' shape, or a narrow 1 would find no prior.
    heights = sizes[..., 1:]

    def shared_length(axis: int, length: Tensor) -> Tensor:
        distance = (centres[..., axis, None] - anchors[:, axis]).abs()
        other = anchors[:, axis + 2]
        return torch.minimum((length + other) / 2 - distance, torch.minimum(length, other)).clamp(min=0)

    shared = shared_length(0, PRIOR_ASPECT * heights) * shared_length(1, heights)
    overlaps = shared / (PRIOR_ASPECT * (heights**2 + anchors[:, 3] ** 2) - shared)
    # Every digit gets its best prior, however poor.
    overlaps.scatter_add_(2, overlaps.argmax(2, keepdim=True), (digits[..., :1] > 0).float())
    overlap, nearest = overlaps.max(1)
    found = torch.cat([digits[..., :1], centres, sizes], 2).gather(1, nearest[..., None].expand(-1, -1, 5))
    shifts = (found[..., 1:3] - anchors[:, :2]) / anchors[:, 2:] / CENTRE_VARIANCE
    growths = (found[..., 3:] / anchors[:, 2:]).log() / SIZE_VARIANCE
    classes = found[..., 0].long() * (overlap > MATCHING_OVERLAP)
    return classes, torch.cat([shifts, growths], 2), overlap > NEARBY_OVERLAP


def losses(offsets: Tensor, logits: Tensor, digits: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
    classes, wanted, is_near = match(digits, anchors)
    box_errors = functional.smooth_l1_loss(offsets, wanted, reduction="none", beta=0.3).sum(2)
    surprise = -logits.log_softmax(2).gather(2, classes[..., None])
    return surprise.sum() / (classes > 0).sum().clamp(min=1), (box_errors * is_near).sum() / is_near.sum().clamp(min=1)


def export(network: nn.ModuleDict, folder: Path) -> None:
    weights = {}
    for name, layers in network.eval().items():
        folded = nn.utils.fuse_conv_bn_eval(layers[0], layers[1]) if len(layers) > 1 else layers[0]
        weights[name] = [values.detach().cpu().numpy() for values in (folded.weight, folded.bias)]
    write_caffe(folder, weights)


def train(network: nn.ModuleDict, pool: ScenePool, batch: int, deadline: float) -> None:
    anchors = torch.from_numpy(priors()).to(pool.device)
    filters = [values for values in network.parameters() if values.dim() > 1]
    others = [values for values in network.parameters() if values.dim() == 1]
    groups = [{"params": filters, "weight_decay": 0.05}, {"params": others, "weight_decay": 0.0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98))
    start, step = time.monotonic(), 0
    while (now := time.monotonic()) < deadline:
        if step % 25 == 0:
            pool.collect()
        remaining = (deadline - now) / (deadline - start)
        for group in optimizer.param_groups:
            group["lr"] = LEARNING_RATE * min((step + 1) / 100, 1, remaining / 0.6)
        images, digits = pool.batch(batch)
        with torch.autocast("cuda", torch.bfloat16) if pool.device == "cuda" else contextlib.nullcontext():
            offsets, logits = predict(network, images)
        class_loss, box_loss = losses(offsets, logits, digits, anchors)
        optimizer.zero_grad()
        (class_loss + 0.4 * box_loss).backward()
        nn.utils.clip_grad_norm_(filters + others, 5)
        optimizer.step()
        if step % 250 == 0:
            scores = f"class loss {class_loss.item():.3f}, box loss {box_loss.item():.3f}"
            print(f"{now - start:.0f} s, step {step}, {pool.chunks * CHUNK} scenes: {scores}", flush=True)
        step += 1
    print(f"{step} steps on {pool.chunks * CHUNK} scenes", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glyphs", type=Path, help="from glyphs.py")
    parser.add_argument("folder", type=Path, help="gets digits.prototxt and digits.caffemodel")
    parser.add_argument("--seconds", type=float, default=100)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--scenes", type=int, default=300_000, help="the most to keep; each takes 90 kB, twice")
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.seconds
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(0)
    pool = ScenePool(arguments.glyphs, math.ceil(arguments.scenes / CHUNK))
    network = build_network().to(pool.device, memory_format=torch.channels_last)
    while not pool.is_drawn.any():
        if time.monotonic() > deadline:
            raise SystemExit("no scene was drawn in time; give more --seconds")
        time.sleep(0.1)
    try:
        train(network, pool, arguments.batch, deadline)
    finally:
        export(network, arguments.folder)


if __name__ == "__main__":
    main()
