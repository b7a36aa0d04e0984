"""Tuning that release 0.2 stored is still used, and stays as it was. testdata/cache/README.md says how it was made."""

import contextlib
import re
import shutil

import pytest
from harness import SSD, TESTDATA, Tool, model

RELEASE = TESTDATA / "cache" / "release_0.2"
MODELS = [SSD, model("conv_bn_resize"), [*model("residual_batch"), "--fp16"]]


@pytest.fixture
def tool(tmp_path):
    with contextlib.closing(Tool(tmp_path).on_mock_driver()) as runner:
        runner.environment.update(FAULTY_DEVICE_NAME="Example", OPENCV_OCL4DNN_PROFILE="gen9")
        yield runner


def assert_tuned(tool):
    steps = [step for each in MODELS for step in tool.profile(*each)["steps"]]
    assert {(step["origin"], *step["fallback_reasons"]) for step in steps} == {("user tuning",)}
    stored = re.findall(r"configuration (.*)", (RELEASE / "export.txt").read_text())
    assert {step["kernel"] for step in steps} == set(stored)


def test_its_cache_folder(tool):
    shutil.copytree(RELEASE / "tuning", tool.cache / "tuning")
    before = tool.stored("tuning")
    assert_tuned(tool)
    assert tool.stored("tuning") == before
    assert "Unusable" not in tool("cache", "list").stdout


def test_its_export(tool):
    tool("cache", "import", RELEASE / "export.txt")
    assert_tuned(tool)
    assert tool("cache", "export").stdout == (RELEASE / "export.txt").read_text()


def test_new_tuning_takes_its_place(tool):
    tool("cache", "import", RELEASE / "export.txt")
    tool("tune", *MODELS[1], "--budget", 1)
    assert "source version 1" in tool("cache", "export").stdout
    assert set(tool.origins(*MODELS[1])) == {"user tuning"}

    tool("cache", "import", RELEASE / "export.txt")
    assert_tuned(tool)
