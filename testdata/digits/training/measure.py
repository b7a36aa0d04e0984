"""Measures recall and precision on fresh 640x480 scenes, through an OpenCV that reads Caffe models."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from scenes import Array, Studio, load_fonts
from topology import SIDE

WIDTH, HEIGHT = 640, 480


def overlaps(box: Array, others: Array) -> Array:
    shared = (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(0).prod(axis=1)
    return np.asarray(shared / ((box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1) - shared))


def count_found(detections: Array, digits: Array) -> int:
    """A detection finds at most one digit: one of its value, with an intersection over union of 0.5 or more."""
    missing = digits
    for detection in detections:
        fits = overlaps(detection[1:], missing[:, 1:]) * (missing[:, 0] == detection[0])
        if fits.max(initial=0) >= 0.5:
            missing = np.delete(missing, fits.argmax(), axis=0)
    return len(digits) - len(missing)


def detect(net: cv2.dnn.Net, image: Array) -> Array:
    """Rows as a scene's digits, the surest first."""
    net.setInput(cv2.dnn.blobFromImage(image, 1 / 127.5, (SIDE, SIDE), (127.5, 127.5, 127.5)))
    rows: Array = net.forward()[0, 0]
    rows = rows[np.argsort(-rows[:, 2])[: np.count_nonzero(rows[:, 2])]]
    return np.column_stack([rows[:, 1] - 1, rows[:, 3:].clip(0, 1) * (WIDTH, HEIGHT, WIDTH, HEIGHT)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glyphs", type=Path, help="from glyphs.py")
    parser.add_argument("folder", type=Path, help="holds digits.prototxt and digits.caffemodel")
    parser.add_argument("--scenes", type=int, default=1000)
    arguments = parser.parse_args()
    net = cv2.dnn.readNet(str(arguments.folder / "digits.caffemodel"), str(arguments.folder / "digits.prototxt"))
    studio = Studio(load_fonts(arguments.glyphs), seed=1, channels=3)
    printed = detected = found = 0
    for _ in range(arguments.scenes):
        scene = studio.scene(WIDTH, HEIGHT)
        detections = detect(net, scene.image)
        printed += len(scene.digits)
        detected += len(detections)
        found += count_found(detections, scene.digits)
    print(f"{printed} digits: recall {found / max(printed, 1):.1%}, precision {found / max(detected, 1):.1%}")


if __name__ == "__main__":
    main()
