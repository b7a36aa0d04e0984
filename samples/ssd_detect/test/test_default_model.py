"""With no --model, the embedded detector finds printed digits."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import CASES, run

DIGITS = CASES.parent / "digits"
PRINTED = [json.loads(line) for line in (DIGITS / "clip.jsonl").read_text().splitlines()]


def overlap(first, second):
    first, second = np.reshape(first, (2, 2)), np.reshape(second, (2, 2))
    shared = (np.minimum(first[1], second[1]) - np.maximum(first[0], second[0])).clip(0).prod()
    return shared / ((first[1] - first[0]).prod() + (second[1] - second[0]).prod() - shared)


def count_found(frame, printed):
    """Fails on a detection that is wrong, misplaced or repeated. The page holds each digit once."""
    missing = {str(value): box for value, *box in printed}
    for detection in frame["detections"]:
        assert overlap(detection["box"], missing.pop(detection["label"])) >= 0.5
    return len(printed) - len(missing)


def test_it_finds_the_clips_digits_and_nothing_else():
    result = run(DIGITS / "clip.mp4", "--json", "--compare_cpu")
    assert "built-in model" in result.err
    assert "24 of 24 frames match" in result.err
    found = [count_found(frame, printed) for frame, printed in zip(result.frames, PRINTED, strict=True)]
    # The round 0 passes for a letter in a few frames, on the CPU target too.
    assert min(found) >= 9
    assert sum(found) >= 0.96 * sum(map(len, PRINTED))


@pytest.mark.skipif(Path("/dev/video0").exists(), reason="the camera would be read")
def test_with_no_arguments_it_finds_the_generated_pictures_digits():
    result = run()
    assert "generated picture" in result.err
    (frame,) = result.frames
    assert count_found(frame, PRINTED[0]) == 10
