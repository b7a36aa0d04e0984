"""Generates what a camera sees of a printed page that is held up in front of clutter."""

import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# The glyph file holds tiles[font][character][y][x].
CHARACTERS = string.digits + string.ascii_letters + ".,:-+=#%&?()/*@"
TILE, BASELINE, DIGIT_HEIGHT = 128, 92, 64

# Outside a word, these cannot be told from 0 and 1.
LONE_SIGNS = [sign for sign in CHARACTERS[10:] if sign not in "OoIl"]
# As shares of the frame's height, before perspective.
SMALLEST_DIGIT, LARGEST_DIGIT = 0.06, 0.7
MOST_DIGITS = 32


@dataclass
class Page:
    image: Array
    digits: list[tuple[int, Array]]
    """Each digit's value and the convex hull of its ink."""


@dataclass
class Scene:
    image: Array
    digits: Array
    """Rows of value, left, top, right and bottom, in pixels."""


class Glyph:
    def __init__(self, tile: Array) -> None:
        left, self.top, width, height = cv2.boundingRect(tile)
        self.ink = tile[self.top : self.top + height, left : left + width].copy()
        self.hull = (cv2.convexHull(cv2.findNonZero(self.ink))[:, 0] + 0.5) / (width, height)


def load_fonts(path: Path) -> list[dict[str, Glyph]]:
    return [dict(zip(CHARACTERS, map(Glyph, tiles), strict=True)) for tiles in np.load(path)["tiles"]]


class Studio:
    """Makes scenes with 1 channel or 3. They depend on the seed alone."""

    def __init__(self, fonts: list[dict[str, Glyph]], seed: int, channels: int) -> None:
        self.fonts = fonts
        self.random = np.random.default_rng(seed)
        self.channels = channels
        self.noise = self.random.standard_normal(1 << 20, dtype=np.float32)

    def scene(self, width: int, height: int) -> Scene:
        backdrop = self.backdrop(width, height)
        if self.chance(0.08):
            return Scene(self.expose(backdrop), np.zeros((0, 5)))
        while True:
            page = self.page(int(width * self.between(0.35, 1.3)), int(height * self.between(0.35, 1.3)), height)
            centre = self.random.normal(0.5, 0.08, 2) * (width, height)
            angle = float(np.clip(self.random.normal(0, 0.14), -0.45, 0.45))
            scene = hold_up(page, backdrop, centre, angle, self.random.normal(0, 0.12, 2).clip(-0.3, 0.3))
            if len(scene.digits) <= MOST_DIGITS:
                return Scene(self.expose(scene.image), scene.digits)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return float(low * (high / low) ** self.random.random())

    def colour(self, low: float = 0, high: float = 255) -> list[float]:
        grey = self.random.uniform(low, high)
        return [min(max(grey + self.random.normal(0, 14), 0), 255) for _ in range(self.channels)]

    def flat(self, width: int, height: int, colour: list[float]) -> Array:
        return cv2.merge([np.full((height, width), level, np.uint8) for level in colour])

    def waves(self, width: int, height: int, cells: int) -> Array:
        """Smooth noise of about unit size."""
        return cv2.resize(self.random.standard_normal((cells, cells), dtype=np.float32), (width, height))

    def shade(self, image: Array, gain: Array) -> Array:
        return cv2.multiply(image, cv2.merge([gain] * self.channels), dtype=cv2.CV_8U)

    def backdrop(self, width: int, height: int) -> Array:
        image = self.flat(width, height, self.colour())
        count = int(self.between(4, 120))
        for size in sorted((self.between(0.015, 0.6) * height for _ in range(count)), reverse=True):
            self.draw_shape(image, self.random.random(2) * (width, height), size, self.colour())
        if self.chance(0.4):
            # Bent shapes stand in for faces, folds and leaves.
            cells, reach = int(self.between(4, 30)), self.between(0.005, 0.03) * height
            xs = self.waves(width, height, cells) * reach + np.arange(width, dtype=np.float32)
            ys = self.waves(width, height, cells) * reach + np.arange(height, dtype=np.float32)[:, None]
            image = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        image = self.shade(image, 1 + self.between(0.02, 0.35) * self.waves(width, height, int(self.between(4, 150))))
        return cv2.GaussianBlur(image, (5, 5), self.between(0.4, 2.5))

    def draw_shape(self, image: Array, centre: Array, size: float, colour: list[float]) -> None:
        x, y = int(centre[0]), int(centre[1])
        across, down = int(size * self.between(0.1, 1)) + 1, int(size * self.between(0.1, 1)) + 1
        stroke = int(size * self.between(0.01, 0.15)) + 1
        kind = self.random.integers(6)
        if kind == 0:
            cv2.rectangle(image, (x - across, y - down), (x + across, y + down), colour, -1)
        elif kind == 1:
            cv2.rectangle(image, (x - across, y - down), (x + across, y + down), colour, stroke)
        elif kind == 2:
            cv2.ellipse(image, (x, y), (across, down), self.random.uniform(0, 180), 0, 360, colour, -1)
        elif kind == 3:
            arc = self.random.uniform(60, 300)
            cv2.ellipse(image, (x, y), (across, down), self.random.uniform(0, 360), 0, arc, colour, stroke)
        else:
            points = (centre + self.random.uniform(-size, size, (self.random.integers(2, 6), 2))).astype(np.int32)
            if kind == 4:
                cv2.fillPoly(image, [points], colour)
            else:
                cv2.polylines(image, [points], False, colour, stroke)

    def word(self, digit_share: float) -> str:
        def spell(alphabet: str, length: int) -> str:
            return "".join(alphabet[index] for index in self.random.integers(len(alphabet), size=length))

        if self.chance(digit_share):
            return spell(string.digits, int(self.between(1, 7))) + (spell(".,:-/%", 1) if self.chance(0.1) else "")
        if self.chance(0.3):
            return LONE_SIGNS[self.random.integers(len(LONE_SIGNS))]
        letters = spell(string.ascii_lowercase + "aeiot", int(self.between(3, 9)))
        return letters.upper() if self.chance(0.3) else letters.capitalize() if self.chance(0.4) else letters

    def page(self, width: int, height: int, frame_height: int) -> Page:
        paper = self.random.uniform(130, 255)
        ink = self.random.uniform(0, paper - 80) * self.random.random()
        if self.chance(0.15):
            paper, ink = ink, paper
        colour = self.colour(ink, ink)
        page = Page(self.flat(width, height, self.colour(paper, paper)), [])
        coverage = np.zeros((height, width), np.uint8)
        top = int(height * self.between(0.02, 0.25))
        while (room := (height - top) / frame_height / 1.1) > SMALLEST_DIGIT:
            is_small_print = self.chance(0.08)
            share = self.between(0.02, 0.06) if is_small_print else self.between(SMALLEST_DIGIT, LARGEST_DIGIT)
            if share > room:
                share = self.between(SMALLEST_DIGIT, room)
            size = share * frame_height
            words = [self.word(0 if is_small_print else 0.6) for _ in range(int(self.between(2, 8)))]
            page.digits += self.print_line(coverage, " ".join(words), top, size)
            if self.chance(0.15):
                rule = top + int(1.2 * size)
                cv2.line(coverage, (0, rule), (width, rule), [self.between(60, 255)], int(self.between(1, 3)))
            top += int(size * self.between(1.35, 2.4))
        page.image = blend(page.image, self.flat(width, height, colour), coverage)
        return page

    def print_line(self, coverage: Array, text: str, top: int, size: float) -> list[tuple[int, Array]]:
        """Prints as much of the text as fits."""
        font = self.fonts[self.random.integers(len(self.fonts))]
        scale = size / DIGIT_HEIGHT
        stretch, gap = self.between(0.85, 1.15), size * self.between(0.05, 0.3)
        left = int(coverage.shape[1] * self.between(0.02, 0.4))
        digits = []
        for character in text:
            if character == " ":
                left += int(size * self.between(0.4, 2))
                continue
            glyph = font[character]
            width, height = int(glyph.ink.shape[1] * scale * stretch) + 1, int(glyph.ink.shape[0] * scale) + 1
            y = max(top + round((glyph.top - BASELINE + DIGIT_HEIGHT) * scale), 0)
            place = coverage[y : y + height, left : left + width]
            if place.shape != (height, width):
                break
            filtering = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
            np.maximum(place, cv2.resize(glyph.ink, (width, height), interpolation=filtering), out=place)
            if character in string.digits:
                digits.append((int(character), glyph.hull * (width, height) + (left, y)))
            left += width + round(gap * (1 + self.random.random() * (1.5 if character == "1" else 0.3)))
        return digits

    def expose(self, image: Array) -> Array:
        """Adds uneven light, a shadow, blur, noise and JPEG's artefacts."""
        height, width = image.shape[:2]
        gain = 1 + self.between(0.03, 0.2) * self.waves(width, height, int(self.between(2, 6)))
        if self.chance(0.25):
            shadow = (self.random.uniform(-0.3, 1.3, (3, 2)) * (width, height)).astype(np.int32)
            gain *= cv2.fillPoly(np.ones_like(gain), [shadow], [self.between(0.5, 0.9)])
        image = self.shade(image, gain * self.between(0.5, 1.2))
        image = cv2.GaussianBlur(image, (0, 0), height * self.between(0.0008, 0.005))
        if self.chance(0.2):
            streak = int(height * self.between(0.006, 0.018)) | 1
            image = cv2.blur(image, (streak, 1) if self.chance(0.5) else (1, streak))
        start = self.random.integers(len(self.noise) - image.size)
        noise = self.noise[start : start + image.size].reshape(image.shape) * self.between(0.5, 10)
        image = cv2.add(image, noise, dtype=cv2.CV_8U)
        if self.chance(0.4):
            jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(self.between(25, 90))])[1]
            image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
        return image


def blend(below: Array, above: Array, coverage: Array) -> Array:
    weight = coverage * np.float32(1 / 255)
    return cv2.blendLinear(above, below, weight, 1 - weight)


def hold_up(page: Page, backdrop: Array, centre: Array, angle: float, tilt: Array) -> Scene:
    """A digit counts if most of its box is in the frame. `tilt` is the change of depth across the page, in x and y."""
    height, width = backdrop.shape[:2]
    page_height, page_width = page.image.shape[:2]
    cos, sin = np.cos(angle), np.sin(angle)
    transform = (
        np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]], [0, 0, 1]])
        @ np.array([[1, 0, 0], [0, 1, 0], [tilt[0] / page_width, tilt[1] / page_height, 1]])
        @ np.array([[1, 0, -page_width / 2], [0, 1, -page_height / 2], [0, 0, 1]])
    )
    image = backdrop.copy()
    cv2.warpPerspective(page.image, transform, (width, height), image, borderMode=cv2.BORDER_TRANSPARENT)
    digits = []
    for value, hull in page.digits:
        points = cv2.perspectiveTransform(hull[None], transform)[0]
        box = np.array([points.min(axis=0), points.max(axis=0)])
        seen = box.clip(0, (width, height))
        if (seen[1] - seen[0]).prod() > 0.7 * (box[1] - box[0]).prod():
            digits.append([value, *seen.flat])
    return Scene(image, np.array(digits).reshape(-1, 5))
