"""Unchanged cv2 scripts under `python -m ocl4dnn_ext`, beside the system's cv2 4 on the CPU."""

import json
import lzma
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

SCRIPTS = Path(__file__).parent / "scripts"
DIGITS = Path(__file__).resolve().parents[2] / "testdata/digits"
SYSTEM_PYTHON = "/usr/bin/python3"
# .ci/wheels names one that has no pytest.
PYTHON = os.environ.get("OCL4DNN_PYTHON", sys.executable)

TINY_YOLO = """[net]
width=64
height=64
channels=3
[convolutional]
filters=16
size=3
stride=8
pad=1
activation=linear
[yolo]
mask=0,1
anchors=10,14, 23,27
classes=3
num=2
"""


def on_engine(*words):
    return subprocess.run([PYTHON, "-m", "ocl4dnn_ext", *words], capture_output=True, text=True, check=False)


def leaves(tree):
    if isinstance(tree, dict):
        return leaves(list(tree.items()))
    return (
        [len(tree), *(leaf for branch in tree for leaf in leaves(branch))] if isinstance(tree, list | tuple) else [tree]
    )


def assert_same_answers(script, *arguments):
    if subprocess.run([SYSTEM_PYTHON, "-c", "import cv2; cv2.dnn.readNetFromCaffe"], check=False).returncode:
        pytest.skip("the system's Python has no cv2 4")
    expected = leaves(json.loads(subprocess.check_output([SYSTEM_PYTHON, SCRIPTS / script, *arguments])))
    result = on_engine(SCRIPTS / script, *arguments)
    assert result.returncode == 0, result.stderr
    assert "running FP32 Nets on" in result.stderr
    assert "stays with cv2" not in result.stderr
    assert len(expected) > 5
    near = [pytest.approx(leaf, rel=1e-4, abs=1e-4) if isinstance(leaf, float) else leaf for leaf in expected]
    assert leaves(json.loads(result.stdout)) == near


def lossless(picture, folder):
    """Two builds of cv2 need not decode a JPEG alike."""
    cv2.imwrite(str(folder / "picture.png"), cv2.imread(str(picture)))
    return folder / "picture.png"


@pytest.fixture
def trained(tmp_path):
    if "OCL4DNN_TEST_DATA" not in os.environ:
        pytest.skip("OCL4DNN_TEST_DATA is not set")

    def file(name):
        path = Path(os.environ["OCL4DNN_TEST_DATA"], name)
        if path.parent.name == "photos":
            return lossless(path, tmp_path)
        if not path.exists():
            (tmp_path / path.name).write_bytes(lzma.decompress(Path(f"{path}.xz").read_bytes()))
            return tmp_path / path.name
        return path

    return file


@pytest.fixture
def script(tmp_path):
    def run(text, *arguments):
        (tmp_path / "script.py").write_text(f"import sys, cv2, numpy as np\n{text}")
        return on_engine(tmp_path / "script.py", *arguments)

    return run


def test_a_caffe_ssd(tmp_path):
    description = tmp_path / "deploy.prototxt.txt"
    description.write_bytes((DIGITS / "digits.prototxt").read_bytes())
    files = DIGITS / "digits.caffemodel", lossless(DIGITS / "scene.jpg", tmp_path)
    assert_same_answers("caffe_ssd.py", description, *files)
    assert_same_answers("detection_model.py", files[0], DIGITS / "digits.prototxt", files[1], "300", "127.5", "127.5")


def test_a_darknet_yolo(tmp_path):
    cfg, weights = tmp_path / "yolo.cfg", tmp_path / "yolo.weights"
    cfg.write_text(TINY_YOLO)
    values = np.random.default_rng(0).uniform(-0.5, 0.5, 16 + 16 * 27).astype(np.float32)
    weights.write_bytes(np.array([0, 2, 0, 0, 0], np.int32).tobytes() + values.tobytes())
    assert_same_answers("darknet_yolo.py", cfg, weights, lossless(DIGITS / "scene.jpg", tmp_path), "64")


def test_every_model_class():
    assert_same_answers("every_model.py")


def test_text_is_read_in_each_rectangle(script):
    result = script(
        "exec(open(sys.argv[1]).read())\n"
        "assert reader.recognize(frame, [(0, 0, 64, 32), (30, 4, 30, 28)]) == results['recognize']",
        SCRIPTS / "every_model.py",
    )
    assert result.returncode == 0, result.stderr


def test_trained_mobilenet_ssd(trained):
    files = [trained(f"models/mobilenet_ssd_voc_caffe/MobileNetSSD_deploy.{end}") for end in ("prototxt", "caffemodel")]
    assert_same_answers("caffe_ssd.py", *files, trained("photos/voc_004545.jpg"))


def test_trained_tensorflow_ssd(trained):
    files = [trained(f"models/ssd_mobilenet_v1_face_tf/{name}") for name in ("weights.pb", "graph.pbtxt")]
    assert_same_answers("detection_model.py", *files, trained("photos/astronaut.png"), "300", "1", "0")


def test_trained_yolo(trained):
    cfg, weights = (trained(f"models/yolo_fastest/yolo-fastest-1.1.{end}") for end in ("cfg", "weights"))
    assert_same_answers("darknet_yolo.py", cfg, weights, trained("photos/voc_004545.jpg"), "320")
    assert_same_answers("detection_model.py", weights, cfg, trained("photos/voc_004545.jpg"), "320", "255", "0")


def test_the_target_chooses_the_precision(script, ssd):
    result = script(
        """
net = cv2.dnn.readNet("caffe", *(np.fromfile(path, np.uint8) for path in sys.argv[1:]))
net.setInput(np.ones((1, 3, 16, 16), np.float32))
model = cv2.dnn.DetectionModel(net)
for target in cv2.dnn.DNN_TARGET_OPENCL_FP16, cv2.dnn.DNN_TARGET_OPENCL, cv2.dnn.DNN_TARGET_CUDA_FP16:
    net.setPreferableTarget(target)
    net.forward()
    model.detect(np.ones((20, 30, 3), np.uint8))
    print(net.report().precision, len(net.report().steps) > 0)
""",
        *ssd,
    )
    assert result.stdout.split("\n") == ["1 True", "0 True", "1 True", ""], result.stderr


def test_failures_are_cv2s_errors(script, ssd):
    result = script(
        """
net = cv2.dnn.readNet(*sys.argv[1:])
for action in (lambda: cv2.dnn.readNetFromCaffe("absent.prototxt"), net.forward, lambda: net.getLayer(999),
               lambda: cv2.dnn.DetectionModel(net).detect(None)):
    try:
        action()
    except cv2.error as error:
        print(error.msg)
""",
        *ssd,
    )
    lines = result.stdout.splitlines()
    assert len(lines) == 4, result.stderr
    assert all(cause in line for cause, line in zip(["absent.prototxt", "setInput", "999", "None"], lines, strict=True))


def test_a_layer_of_the_scripts_own_is_never_passed_over(script, ssd):
    result = script('cv2.dnn_registerLayer("Permute", type("Own", (), {}))\ncv2.dnn.readNet(*sys.argv[1:])', *ssd)
    assert "its own layer for Permute" in result.stderr


def test_a_script_runs_as_under_python(script, tmp_path):
    (tmp_path / "beside.py").write_text("word = 'found'")
    result = script("import beside\nprint(__name__, beside.word, sys.argv[1:])\nsys.exit(7)", "-x", "y z")
    assert (result.stdout, result.returncode) == ("__main__ found ['-x', 'y z']\n", 7)
    assert on_engine("-m", "platform").stdout.strip() != ""
    assert on_engine().returncode == 2
    assert "no script named" in on_engine(tmp_path / "absent.py").stderr
