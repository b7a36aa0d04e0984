#!/usr/bin/env python3
"""Names the class of each picture, with stock OpenCV 4 and a network that prepare.py laid out."""

import argparse
import sys
from pathlib import Path

import cv2
from prepare import CROP, SIDE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", help="a .caffemodel; deploy.prototxt and classes.txt are in the current folder")
    parser.add_argument("pictures", nargs="+")
    arguments = parser.parse_args()
    net = cv2.dnn.readNet(arguments.weights, "deploy.prototxt")
    classes = Path("classes.txt").read_text(encoding="utf-8-sig").splitlines()
    middle = slice((SIDE - CROP) // 2, (SIDE + CROP) // 2)
    for file in arguments.pictures:
        if (picture := cv2.imread(file)) is None:
            sys.exit(f"cannot read {file} as a picture")
        # As the test phase of train.prototxt does.
        net.setInput(cv2.dnn.blobFromImage(cv2.resize(picture, (SIDE, SIDE))[middle, middle], 1 / 64, mean=(128,) * 3))
        chances = net.forward()[0]
        print(f"{file}: {classes[chances.argmax()]} {chances.max():.2f}")


if __name__ == "__main__":
    main()
