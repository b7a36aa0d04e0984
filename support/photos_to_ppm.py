#!/usr/bin/env python3
"""Writes each PNG and JPEG in one folder to another as a binary RGB PPM. Needs cv2 or Pillow.

photos_to_ppm.py PHOTOS DESTINATION
"""

import importlib.util
import sys
from pathlib import Path


def convert(photo: Path, destination: Path) -> None:
    if importlib.util.find_spec("cv2"):
        cv2 = importlib.import_module("cv2")
        if not cv2.imwrite(str(destination), cv2.imread(str(photo))):
            sys.exit(f"cannot write {destination}")
    elif importlib.util.find_spec("PIL"):
        importlib.import_module("PIL.Image").open(photo).convert("RGB").save(destination)
    else:
        sys.exit("reading the photos needs cv2 or Pillow: install python3-opencv or python3-pil")


def main(photos: Path, destination: Path) -> None:
    for photo in photos.iterdir():
        if photo.suffix in (".png", ".jpg"):
            convert(photo, destination / f"{photo.stem}.ppm")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
