"""Renders the digits and letters of every font in a folder, once, so that scenes are quick to draw."""

import argparse
import string
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scenes import BASELINE, CHARACTERS, DIGIT_HEIGHT, TILE


def render(font: ImageFont.FreeTypeFont, character: str) -> NDArray[Any]:
    tile = Image.new("L", (TILE, TILE))
    ImageDraw.Draw(tile).text((TILE // 8, BASELINE), character, fill=255, font=font, anchor="ls")
    return np.asarray(tile)


def render_font(path: Path) -> NDArray[Any] | None:
    """None for a font that lacks a character, or whose digits differ in height or are hairlines."""
    _, top, _, bottom = ImageFont.truetype(str(path), 100).getbbox("8")
    font = ImageFont.truetype(str(path), round(100 * DIGIT_HEIGHT / max(bottom - top, 50)))
    tiles = np.stack([render(font, character) for character in CHARACTERS])
    digits = tiles[: len(string.digits)] > 127
    is_complete = len({tile.tobytes() for tile in tiles}) >= len(tiles) - 1 and tiles.any(axis=(1, 2)).all()
    is_even = digits.any(axis=2).sum(axis=1).min() > 0.9 * DIGIT_HEIGHT
    return tiles if is_complete and is_even and digits[8].sum() > 0.12 * DIGIT_HEIGHT**2 else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="a folder with .ttf and .otf files, at any depth")
    parser.add_argument("glyphs", type=Path, help="the .npz file to write")
    arguments = parser.parse_args()
    fonts = [tiles for path in sorted(arguments.fonts.rglob("*.[ot]tf")) if (tiles := render_font(path)) is not None]
    if not fonts:
        parser.error(f"{arguments.fonts} holds no usable font")
    np.savez_compressed(arguments.glyphs, tiles=np.stack(fonts))
    print(len(fonts), "fonts")


if __name__ == "__main__":
    main()
