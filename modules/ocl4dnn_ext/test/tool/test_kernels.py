"""`ocl4dnn kernels`, and a device under a profile's limits."""

import json
import shutil
import subprocess
import sys

import pytest
from harness import CONVOLUTION, SSD, TESTDATA

FIRST_VERSION = TESTDATA / "kernels" / "v1"


def written(tool, *arguments, **variables):
    folder = tool.folder / "some" / "kernels"
    tool("kernels", *arguments, "--out", folder, **variables)
    return folder, json.loads((folder / "kernels.json").read_text())


def plan_of(index):
    return [(step["layers"], step["kernel"]) for step in index["steps"]]


def test_a_profile_needs_no_driver(tool):
    folder, index = written(tool, *SSD, "--profile", "gfx803", **tool.without_drivers())
    fields = ["format_version", "profile", "precision", "largest_work_group", "local_bytes", "subgroup_width"]
    assert [index[field] for field in fields] == [1, "gfx803", "FP32", 256, 32768, 64]
    used = {name for step in index["steps"] for name in step["programs"]}
    assert used | set(index["probes"]) == set(index["programs"]) == {file.stem for file in folder.glob("*.cl")}
    for name, program in index["programs"].items():
        source = (folder / f"{name}.cl").read_text()
        assert f"KERNEL {program['kernel']}(" in source
        assert "#include" not in source
        assert (folder / f"{name}.options").read_text() == program["options"] + "\n"
        assert "-DGROUP_SIZE=" in program["options"]


def test_the_index_keeps_the_fields_of_its_first_version(tool):
    def fields(index):
        return set(index), set(index["steps"][0]), set(next(iter(index["programs"].values())))

    first = json.loads((FIRST_VERSION / "kernels.json").read_text())
    assert fields(written(tool, *SSD, "--profile", "gfx803")[1]) == fields(first)


def test_the_compile_check_finds_each_fault():
    if not shutil.which("clang-15"):
        pytest.skip("clang-15 is not installed")
    script = TESTDATA.parent / "scripts" / "compile_kernels.py"
    result = subprocess.run([sys.executable, script, FIRST_VERSION], capture_output=True, text=True, check=False)
    if "is not installed" in result.stdout:
        pytest.skip("rocm-device-libs is not installed")
    assert result.returncode == 1
    for words in ["greedy-1.cl: spills ", "takes 40960 bytes of local memory", "keeps 0.25 waves", "1 of 2 programs"]:
        assert words in result.stdout


def test_options_change_the_programs(tool):
    def options(*arguments):
        programs = written(tool, *SSD, "--profile", "gen9", *arguments)[1]["programs"]
        return " ".join(program["options"] for program in programs.values())

    assert "-DLANES_INTEL=1" in options()
    assert "-DLANES" not in options("--no_subgroups")
    assert "_HALF=1" not in options()
    assert "_HALF=1" in options("--fp16")


def test_without_a_profile_it_is_the_plan_of_the_device(tool):
    index = written(tool, *SSD)[1]
    ran = tool.profile(*SSD)
    assert (index["device"], index["profile"]) == (ran["device"], "")
    assert plan_of(index) == plan_of(ran)
    assert [len(step["programs"]) for step in index["steps"]] == [step["launches"] for step in ran["steps"]]


def test_a_device_runs_a_profiles_plan_and_keeps_it_apart(tool):
    under = {"OPENCV_OCL4DNN_PROFILE": "gfx803"}
    ran = tool.profile(*CONVOLUTION, **under)
    assert plan_of(ran) == plan_of(written(tool, *CONVOLUTION, "--profile", "gfx803")[1])
    tool.assert_sound(*CONVOLUTION, **under)
    assert tool.stored("verdict")
    assert all(b" as gfx803\n" in verdict for verdict in tool.stored("verdict").values())

    tool("tune", *CONVOLUTION, "--budget", 1, **under)
    assert "user tuning" in tool.origins(*CONVOLUTION, **under)
    own = tool.profile(*CONVOLUTION)
    assert ran["device"] == own["device"] + " as gfx803"
    assert "user tuning" not in [step["origin"] for step in own["steps"]]


def test_refusals(tool):
    out = ["--out", tool.folder / "out"]
    command = ["kernels", *SSD, "--profile"]
    tool.assert_refused("no device profile is named 'polaris'. Choose one of gfx802, ", *command, "polaris", *out)
    tool.assert_refused("no device profile is named ''", *command, "", *out)
    tool.assert_refused("--out is required", *command, "gen9", status=2)
    tool.assert_refused("excludes", *command, "gen9", "--device", ":CPU:", *out, status=2)
    tool.assert_refused("Use a smaller", *command, "haswell", "--shape", "1x3x9000x9000", *out)
    assert not (tool.folder / "out").exists()
    (tool.folder / "out").write_text("kept")
    tool.assert_refused("cannot make the folder", *command, "gen9", *out)
    assert (tool.folder / "out").read_text() == "kept"
    assert "no device profile is named 'x'" in tool("verify", *SSD, status=1, OPENCV_OCL4DNN_PROFILE="x").stderr
