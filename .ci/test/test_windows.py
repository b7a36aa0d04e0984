"""Runs the zip's programs, from the folder in OCL4DNN_PROGRAMS, under Wine. .ci/windows sets that up."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

PROGRAMS = Path(os.environ["OCL4DNN_PROGRAMS"])
DIGITS = Path(__file__).resolve().parents[2] / "testdata/digits"
PRINTED = [json.loads(line) for line in (DIGITS / "clip.jsonl").read_text().splitlines()]
# No single one of Windows' legacy code pages has all of these letters.
ACCENTED = "café Łódź 写真"


@pytest.fixture(autouse=True)
def _accented_folder(monkeypatch, tmp_path):
    (tmp_path / ACCENTED).mkdir()
    monkeypatch.chdir(tmp_path)


def run(program, *arguments, status=0):
    command = ["wine", PROGRAMS / f"{program}.exe", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def copied(name):
    return shutil.copy(DIGITS / name, f"{ACCENTED}/é {name}")


def frames_of(video):
    capture = cv2.VideoCapture(str(video))
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames


def assert_boxes_are_drawn(plain, drawn, detections):
    changed = cv2.absdiff(plain, drawn).max(2) > 40
    for detection in detections:
        left, top, _, bottom = np.clip(np.rint(detection["box"]).astype(int), 2, None)
        assert changed[top:bottom, left - 2 : left + 3].any(1).mean() > 0.5, detection
    assert changed.mean() < 0.2


def test_a_photo_gets_its_boxes():
    model = "--model", copied("digits.caffemodel"), "--proto", copied("digits.prototxt")
    photo, out = copied("scene.jpg"), f"{ACCENTED}/boîtes.png"
    done = run("ssd_detect", *model, photo, "--out", out, "--json", "--compare_cpu")
    assert "1 of 1 frames match" in done.stderr
    (frame,) = map(json.loads, done.stdout.splitlines())
    assert len(frame["detections"]) == len(PRINTED[0])
    assert_boxes_are_drawn(cv2.imread(photo), cv2.imread(out), frame["detections"])


def test_a_video_gets_its_boxes():
    video, out = copied("clip.mp4"), f"{ACCENTED}/boîtes.avi"
    done = run("ssd_detect", video, "--out", out, "--json", "--compare_cpu")
    assert "24 of 24 frames match" in done.stderr
    found = [json.loads(line)["detections"] for line in done.stdout.splitlines()]
    assert sum(map(len, found)) >= 0.96 * sum(map(len, PRINTED))
    for plain, drawn, detections in zip(frames_of(video), frames_of(out), found, strict=True):
        assert_boxes_are_drawn(plain, drawn, detections)


def test_a_missing_file_is_named_with_its_accents():
    assert f"{ACCENTED}/none.jpg" in run("ssd_detect", f"{ACCENTED}/none.jpg", status=1).stderr


def test_the_cache_is_in_local_application_data():
    run("ssd_detect", copied("scene.jpg"))
    (cache,) = Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/ocl4dnn*")
    assert any(file.is_file() for file in cache.rglob("*"))


def test_a_cache_with_accents_is_used(monkeypatch):
    monkeypatch.setenv("OPENCV_OCL4DNN_CONFIG_PATH", f"{ACCENTED}/caché")
    model = copied("digits.caffemodel"), copied("digits.prototxt")
    run("ocl4dnn", "verify", *model, "--frames", copied("scene.jpg"), "--mean", "127.5", "--scale", "1/127.5")
    assert any(file.is_file() for file in Path(ACCENTED, "caché").rglob("*"))


def test_run_says_what_to_do_instead():
    assert "python -m ocl4dnn_ext SCRIPT" in run("ocl4dnn", "run", "--", "cmd", status=1).stderr
