"""cv2.ocl4dnn_ext, which only the in-tree build has."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

engine = cv2.ocl4dnn_ext
HEADER = Path(__file__).parents[3] / "include/opencv2/ocl4dnn_ext.hpp"
INPUT = np.random.default_rng(1).uniform(-1, 1, (2, 3, 8, 10)).astype(np.float32)
NETWORK = b"""
input: "data"
layer { name: "pool" type: "Pooling" bottom: "data" top: "pool" pooling_param { pool: AVE kernel_size: 2 stride: 2 } }
layer { name: "last" type: "%s" bottom: "pool" top: "last" }
"""


class Negation:
    def __init__(self, parameters: dict[str, object], blobs: list[np.ndarray]) -> None:
        pass

    def getMemoryShapes(self, inputs: list[list[int]]) -> list[list[int]]:
        return inputs

    def forward(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        return [-inputs[0]]


cv2.dnn_registerLayer("Negation", Negation)


@pytest.fixture(autouse=True)
def private_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OPENCV_OCL4DNN_CONFIG_PATH", str(tmp_path / "cache"))


def read_net(last_type: bytes = b"Sigmoid") -> cv2.dnn.Net:
    return cv2.dnn.readNetFromCaffe(np.frombuffer(NETWORK % last_type, np.uint8))


def forward(net: cv2.dnn.Net) -> np.ndarray:
    net.setInput(INPUT)
    return net.forward()


def test_accelerate_changes_the_callers_net() -> None:
    net = read_net()
    assert engine.accelerate(net) is net
    np.testing.assert_allclose(forward(net), forward(read_net()), rtol=0, atol=1e-4)
    report = engine.report(net)
    assert report.device
    assert report.launches == sum(step.launches for step in report.steps) > 0
    assert {"pool", "last"} <= {layer for step in report.steps for layer in step.layers}
    assert all(step.kernel != "cpu" for step in report.steps)
    assert sum(step.microseconds for step in engine.profile(net, runs=2).steps) > 0


def test_options_reach_the_engine() -> None:
    options = engine.Options()
    assert (options.precision, options.subgroups) == (engine.PRECISION_FP32, True)
    options.precision = engine.PRECISION_FP16
    net = engine.accelerate(read_net(), options)
    np.testing.assert_allclose(forward(net), forward(read_net()), rtol=0, atol=1e-2)
    assert engine.report(net).precision == engine.PRECISION_FP16


def test_a_python_layer_falls_back_unless_strict() -> None:
    net = engine.accelerate(read_net(b"Negation"))
    np.testing.assert_allclose(forward(net), forward(read_net(b"Negation")), rtol=0, atol=1e-4)
    (step,) = (step for step in engine.report(net).steps if step.kernel == "cpu")
    assert list(step.layers) == ["last"]
    assert step.fallbackReasons

    options = engine.Options()
    options.strict = True
    with pytest.raises(cv2.error, match="strict"):
        forward(engine.accelerate(read_net(b"Negation"), options))


def test_bad_arguments() -> None:
    for value in (None, "model.onnx"):
        with pytest.raises(TypeError, match=r"cv2\.dnn\.Net"):
            engine.accelerate(value)
    with pytest.raises(cv2.error, match="empty"):
        engine.accelerate(cv2.dnn.Net())
    with pytest.raises(cv2.error, match="not accelerated"):
        engine.report(read_net())


YOLO = b"""
input: "images" input_shape { dim: 1 dim: 3 dim: 32 dim: 64 }
layer { name: "cells" type: "Pooling" bottom: "images" top: "cells"
        pooling_param { kernel_size: 4 stride: 4 pool: AVE } }
layer { name: "colours" type: "Reshape" bottom: "cells" top: "colours" reshape_param { shape { dim: [0, 3, -1] } } }
layer { name: "pixels" type: "Power" bottom: "colours" top: "pixels" power_param { scale: 40 } }
layer { name: "head" type: "Concat" bottom: "pixels" bottom: "pixels" top: "head" }
"""


def test_a_detector_gives_the_boxes_of_nms() -> None:
    net = cv2.dnn.readNetFromCaffe(np.frombuffer(YOLO, np.uint8))
    settings = engine.detectorSettingsFor(net, engine.DECODER_YOLOV8)
    assert (settings.size, settings.fit) == ((64, 32), engine.FIT_CENTER)
    settings.scale /= 40
    settings.minScore = 0.5
    settings.classes = [1]
    settings.frameFormat = engine.FRAME_NV12
    detector = engine.Detector(net, settings)
    detector.warmUp()
    assert detector.classCount() == 2

    frame = np.random.default_rng(1).integers(0, 256, (48, 64), np.uint8)
    net.setInput(cv2.dnn.blobFromImage(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), settings.scale))
    rows = np.array([row for row in net.forward()[0].T if row[5] > row[4]])
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
    kept = cv2.dnn.NMSBoxes(boxes, rows[:, 5], settings.minScore, settings.maxOverlap)
    pending = detector.submit(frame)
    for found in detector.detect(frame), detector.detect(cv2.UMat(frame)), pending.result():
        assert 1 < len(found) == len(kept) < len(rows)
        assert {each.classId for each in found} == {1}
        np.testing.assert_allclose([each.score for each in found], rows[kept, 5], atol=1e-4)
        np.testing.assert_allclose([each.box for each in found], boxes[kept], atol=1e-4)
    assert pending.done()
    assert detector.report().launches > 0
    # OpenCV 4.6 wraps the error of any constructor in a SystemError.
    with pytest.raises((cv2.error, SystemError)) as refusal:
        engine.Detector(net, engine.DetectorSettings())
    assert "no SSD" in str(refusal.value.__cause__ or refusal.value)


def test_python_has_every_setting_of_a_detector() -> None:
    header = (HEADER.parent / "ocl4dnn_ext/detector.hpp").read_text()
    (body,) = re.findall(r"struct DetectorSettings \{(.*?)\n\};", header, re.DOTALL)
    fields = {field for field in dir(engine.DetectorSettings) if not field.startswith("_")}
    assert fields == set(re.findall(r"^    [\w:<>]+ (\w+)", body, re.MULTILINE))
    for name, value in re.findall(r"\b([A-Z]+_\w+) = (\d)", header):
        assert getattr(engine, name) == int(value)


def test_python_has_every_field_that_the_header_marks() -> None:
    structs = dict(re.findall(r"struct CV_EXPORTS_W_SIMPLE (\w+) \{(.*?)\n\};", HEADER.read_text(), re.DOTALL))
    assert structs
    for name, body in structs.items():
        fields = {field for field in dir(getattr(engine, name)) if not field.startswith("_")}
        assert fields == set(re.findall(r"CV_PROP\w* \S+ (\w+)", body))


@pytest.mark.parametrize(("switch", "is_taken_over"), [("1", True), ("0", False)])
def test_the_opencl_target_is_the_engine(switch, is_taken_over, monkeypatch):
    script = f"""import cv2, numpy as np
net = cv2.dnn.readNetFromCaffe(np.frombuffer({NETWORK % b"Sigmoid"!r}, np.uint8))
net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
net.setInput(np.zeros((1, 3, 4, 4), np.float32))
assert np.allclose(net.forward(), 0.5)"""
    monkeypatch.setenv("OPENCV_OCL4DNN_TAKE_OVER", switch)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ("running FP32 Nets on" in result.stderr) == is_taken_over


def test_the_log_does_not_call_an_accelerated_net_a_fallback(monkeypatch):
    script = f"""import cv2, numpy as np
net = cv2.ocl4dnn_ext.accelerate(cv2.dnn.readNetFromCaffe(np.frombuffer({NETWORK % b"Sigmoid"!r}, np.uint8)))
net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
net.setInput(np.zeros((1, 3, 4, 4), np.float32))
net.forward()"""
    monkeypatch.setenv("OPENCV_LOG_LEVEL", "INFO")
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "ocl4dnn: forward: " in log
    assert "fallback" not in log


def test_the_target_leaves_an_accelerated_net_its_options():
    net = engine.accelerate(read_net())
    net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL_FP16)
    forward(net)
    assert engine.report(net).launches > 0
