"""A trained SSD from a bundle. PoCL is slow to hand out so many binaries, so .ci/fpga_emulator alone runs this."""

import contextlib
import json
import os

from harness import TESTDATA, Tool

DIGITS = TESTDATA / "digits"


def test_fused_steps_and_a_detectors_resizing_need_no_compiler(tmp_path):
    files = [DIGITS / "digits.caffemodel", DIGITS / "digits.prototxt"]
    bundle = tmp_path / "digits.bundle"
    with contextlib.closing(Tool(tmp_path).on_mock_driver()) as tool:
        # On a large GPU, some of its depthwise convolutions join the next.
        tool.environment["OPENCV_OCL4DNN_PROFILE"] = "gfx1030"
        tool("bundle", *files, "--out", bundle)
        assert b"\noperation depthwise" in bundle.read_bytes()
        compiled = tool.profile(*files)["steps"]

        tool("cache", "clear")
        tool.environment.update(OPENCV_OCL4DNN_BUNDLE=str(bundle), FAULTY_COMPILER="none")
        steps = tool.profile(*files)["steps"]
        assert [(step["layers"], step["kernel"], step["origin"]) for step in steps] == [
            (step["layers"], step["kernel"], "bundle") for step in compiled
        ]

        tool.program = os.environ["SSD_DETECT"]
        result = tool(DIGITS / "scene.jpg", "--json", "--compare_cpu")
    assert "1 of 1 frames match" in result.stderr
    assert len(json.loads(result.stdout)["detections"]) == 10
    for complaint in ("asked to compile", "on the CPU", "ocl4dnn bundle"):
        assert complaint not in result.stderr
