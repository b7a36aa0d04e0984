"""The wheels in OCL4DNN_WHEELS, and the one of them that OCL4DNN_PYTHON has installed. .ci/wheels runs these."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

WHEELS = sorted(Path(os.environ["OCL4DNN_WHEELS"]).glob("*.whl"))
PYTHON = Path(os.environ["OCL4DNN_PYTHON"])
DIGITS = Path(__file__).resolve().parents[2] / "testdata/digits"
MODEL = DIGITS / "digits.caffemodel", DIGITS / "digits.prototxt"
SYSTEM = {
    "libgcc_s.so.1",
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
}
CARRIED = "opencv protobuf flatbuffers SoftFloat zlib libpng libjpeg "
CARRIED += "ocl-icd opencl-c- opencl-clhpp cli11 nlohmann nanobind robin_map"

every_wheel = pytest.mark.parametrize("wheel", WHEELS, ids=lambda wheel: wheel.name.split("-")[2])


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENCV_OCL4DNN_CONFIG_PATH", str(tmp_path))


def run(*words, status=0, **options):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def test_the_tags():
    tags = [wheel.stem.split("-", 2)[2] for wheel in WHEELS]
    assert tags == ["cp311-cp311-manylinux_2_28_x86_64", "cp312-abi3-manylinux_2_28_x86_64"]


@every_wheel
def test_it_is_under_25_megabytes(wheel):
    assert wheel.stat().st_size < 25e6


@every_wheel
def test_it_has_the_licences_of_what_it_carries(wheel):
    with zipfile.ZipFile(wheel) as archive:
        licences = [
            Path(file.filename).name for file in archive.filelist if "/licenses/" in file.filename and file.file_size
        ]
    assert "LICENSE" in licences
    assert [part for part in CARRIED.split() if not any(part in name for name in licences)] == []


@every_wheel
def test_it_needs_only_glibc_2_28_and_shows_only_its_entry_point(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    binaries = {
        file.name: file for file in tmp_path.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"
    }
    assert len(binaries) == 3, "the module, the command and the OpenCL loader"
    for binary in binaries.values():
        headers = run("objdump", "--private-headers", binary)
        assert set(re.findall(r"NEEDED +(\S+)", headers)) <= SYSTEM | set(binaries)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    (module,) = tmp_path.glob("ocl4dnn_ext/_engine.*.so")
    assert run("nm", "--dynamic", "--defined-only", "--just-symbols", module).split() == ["PyInit__engine"]


def test_the_command():
    command = PYTHON.with_name("ocl4dnn")
    assert "passed the self-check and match the CPU" in run(command, "doctor")
    run(command, "verify", *MODEL, "--frames", DIGITS / "scene.jpg", "--mean", "127.5", "--scale", "1/127.5")
    assert "python -m ocl4dnn_ext SCRIPT" in run(command, "run", "--", "true", status=1)


def test_the_command_works_outside_an_environment(tmp_path):
    run(
        PYTHON,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--find-links",
        WHEELS[0].parent,
        "--target",
        tmp_path,
        "ocl4dnn_ext",
    )
    (tmp_path / "ocl4dnn_ext/bin/ocl4dnn").write_text("#!/bin/sh\necho this copy\n")
    assert run(tmp_path / "bin/ocl4dnn", env={**os.environ, "PYTHONPATH": str(tmp_path)}) == "this copy\n"


def test_with_no_driver_it_says_so(tmp_path):
    code = "import sys, ocl4dnn_ext; ocl4dnn_ext.readNet(*sys.argv[1:]).report()"
    output = run(PYTHON, "-c", code, *MODEL, status=1, env={**os.environ, "OCL_ICD_VENDORS": str(tmp_path)})
    assert "driver" in output.splitlines()[-1]
