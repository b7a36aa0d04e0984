"""Writes a short clip of a page that sways before the camera, where its digits are, and its first frame."""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np
from scenes import Page, Studio, blend, hold_up, load_fonts

WIDTH, HEIGHT, FRAMES, FRAMES_A_SECOND = 640, 480, 24, 12
LINES = [("Platform 3", 40), ("21580", 96), ("4 6 7 9", 56)]


def print_page(studio: Studio) -> Page:
    width, height = 520, 350
    coverage = np.zeros((height, width), np.uint8)
    digits, top = [], 38
    for text, size in LINES:
        digits += studio.print_line(coverage, text, top, size)
        top += size + 48
    paper, ink = studio.flat(width, height, [225, 232, 235]), studio.flat(width, height, [50, 35, 30])
    return Page(blend(paper, ink, coverage), digits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glyphs", type=Path, help="from glyphs.py")
    parser.add_argument("folder", type=Path, help="gets clip.mp4, clip.jsonl and scene.jpg")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    studio = Studio(load_fonts(arguments.glyphs), arguments.seed, channels=3)
    page, backdrop = print_page(studio), studio.backdrop(WIDTH, HEIGHT)
    codec = cv2.VideoWriter.fourcc(*"mp4v")
    video = cv2.VideoWriter(str(arguments.folder / "clip.mp4"), codec, FRAMES_A_SECOND, (WIDTH, HEIGHT))
    lines = []
    for frame in range(FRAMES):
        sin, cos = np.sin(2 * np.pi * frame / FRAMES), np.cos(2 * np.pi * frame / FRAMES)
        centre = np.array([WIDTH / 2 + 25 * sin, HEIGHT / 2 + 10 * cos])
        scene = hold_up(page, backdrop, centre, -0.09 * cos, np.array([0.15 * cos, 0.12 * sin]))
        # The light and the lens stay the same from frame to frame.
        studio.random = np.random.default_rng(arguments.seed)
        image = studio.expose(scene.image)
        video.write(image)
        lines.append(json.dumps(scene.digits.round().astype(int).tolist(), separators=(",", ":")) + "\n")
        if frame == 0:
            cv2.imwrite(str(arguments.folder / "scene.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, 80])
    video.release()
    (arguments.folder / "clip.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
