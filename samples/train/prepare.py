#!/usr/bin/env python3
"""Writes what `ocl4dnn train` needs to learn a folder of pictures, which has one subfolder for each class.

The files go into the current folder, and are yours to edit. Every tenth picture is kept back for the tests.
"""

import argparse
import math
import sys
from pathlib import Path

SIDE, CROP, BATCH = 36, 32, 32
PICTURES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}

SOURCE = """layer {{
  name: "data" type: "ImageData" top: "data" top: "label"
  include {{ phase: {phase} }}
  image_data_param {{ source: "{source}" batch_size: {batch} new_width: {side} new_height: {side} shuffle: {varies} }}
  transform_param {{ crop_size: {crop} mirror: {varies} mean_value: 128 scale: 0.015625 }}
}}
"""
STAGE = """layer {{
  name: "conv{n}" type: "Convolution" bottom: "{bottom}" top: "conv{n}"
  convolution_param {{ num_output: {channels} kernel_size: 3 pad: 1 weight_filler {{ type: "msra" }} }}
}}
layer {{ name: "relu{n}" type: "ReLU" bottom: "conv{n}" top: "conv{n}" }}
layer {{
  name: "pool{n}" type: "Pooling" bottom: "conv{n}" top: "pool{n}"
  pooling_param {{ pool: MAX kernel_size: 2 stride: 2 }}
}}
"""
SCORES = """layer {{ name: "dropout" type: "Dropout" bottom: "pool3" top: "pool3" }}
layer {{
  name: "scores" type: "InnerProduct" bottom: "pool3" top: "scores"
  inner_product_param {{ num_output: {classes} weight_filler {{ type: "xavier" }} }}
}}
"""
LOSS = """layer {
  name: "accuracy" type: "Accuracy" bottom: "scores" bottom: "label" top: "accuracy"
  include { phase: TEST }
}
layer { name: "loss" type: "SoftmaxWithLoss" bottom: "scores" bottom: "label" top: "loss" }
"""
INPUT = (
    f'layer {{ name: "data" type: "Input" top: "data" input_param {{ shape {{ dim: [1, 3, {CROP}, {CROP}] }} }} }}\n'
)
CHANCES = 'layer { name: "chances" type: "Softmax" bottom: "scores" top: "chances" }\n'
SOLVER = """net: "train.prototxt"
type: "Adam"
base_lr: 0.002
momentum: 0.9
weight_decay: 0.0005
lr_policy: "poly"
power: 1
max_iter: 1000
display: 100
average_loss: 20
test_interval: 250
test_iter: {batches}
snapshot_prefix: "classifier"
"""


def visible(paths: list[Path]) -> list[Path]:
    return sorted(path for path in paths if not path.name.startswith("."))


def files_for(folder: Path) -> dict[str, str]:
    classes = visible([path for path in folder.iterdir() if path.is_dir()]) if folder.is_dir() else []
    lines = [
        f"{file.as_posix()} {label}\n"
        for label, kind in enumerate(classes)
        for file in visible([path for path in kind.rglob("*") if path.suffix.lower() in PICTURES])
    ]
    if len(classes) < 2 or len(lines) < 10:
        sys.exit(f"{folder} needs two or more subfolders, with ten or more pictures in all")
    tests = lines[9::10]
    del lines[9::10]
    stages = zip(("data", "pool1", "pool2"), (16, 32, 64), strict=True)
    body = "".join(
        STAGE.format(n=n, bottom=bottom, channels=channels) for n, (bottom, channels) in enumerate(stages, 1)
    )
    body += SCORES.format(classes=len(classes))
    sources = "".join(
        SOURCE.format(phase=name.upper(), source=f"{name}.txt", varies=varies, batch=BATCH, side=SIDE, crop=CROP)
        for name, varies in (("train", "true"), ("test", "false"))
    )
    return {
        "classes.txt": "".join(f"{kind.name}\n" for kind in classes),
        "train.txt": "".join(lines),
        "test.txt": "".join(tests),
        "train.prototxt": sources + body + LOSS,
        "deploy.prototxt": INPUT + body + CHANCES,
        "solver.prototxt": SOLVER.format(batches=math.ceil(len(tests) / BATCH)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = files_for(parser.parse_args().folder)
    if present := [name for name in files if Path(name).exists()]:
        sys.exit(f"{present[0]} is here already. Remove it, or run this in another folder")
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    print("Wrote", ", ".join(files))


if __name__ == "__main__":
    main()
