"""Bundles on a driver that has no compiler, and what becomes of a bundle that does not fit."""

import contextlib
import re

import pytest
from harness import CONVOLUTION, SSD, TESTDATA, Tool

NO_COMPILER = {"FAULTY_COMPILER": "none"}
COMPILED = "asked to compile"


def seal(contents):
    digest = 0xCBF29CE484222325
    for byte in contents:
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return contents + b"checksum %016x\n" % digest


def unseal(path):
    return path.read_bytes()[: -len(seal(b""))]


def programs_in(path):
    """Each binary by its kernel, source and defines."""
    index, rest = unseal(path).split(b"\nbinaries\n", 1)
    programs = {}
    for *name, size in re.findall(r"program (.*)\n  source (.*)\n  defines (.*)\n  bytes (\d+)", index.decode()):
        programs[tuple(name)], rest = rest[: int(size)], rest[int(size) :]
    return programs


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with contextlib.closing(Tool(tmp_path_factory.mktemp("maker"))) as maker:
        maker("bundle", *SSD, "--out", maker.folder / "ssd.bundle")
        return (maker.folder / "ssd.bundle").read_bytes()


@pytest.fixture
def bundle(tmp_path, original):
    path = tmp_path / "a bündle"
    path.write_bytes(original)
    return path


@pytest.fixture
def tool(tmp_path, bundle):
    with contextlib.closing(Tool(tmp_path).on_mock_driver()) as runner:
        runner.environment["OPENCV_OCL4DNN_BUNDLE"] = str(bundle)
        yield runner


def edit(bundle, pattern, replacement):
    contents, count = re.subn(pattern, replacement, unseal(bundle), count=1)
    assert count == 1
    bundle.write_bytes(seal(contents))


def assert_runs_from_the_bundle(tool, *arguments, **variables):
    checked = tool("verify", "--strict", *arguments, **variables)
    assert "matches the CPU" in checked.stdout
    assert "Fallback" not in checked.stdout
    timed = tool("profile", *arguments, **variables)
    assert COMPILED not in checked.stderr + timed.stderr
    assert set(tool.origins(*arguments, **variables)) == {"bundle"}


def step_of(tool, layer, *arguments, **variables):
    """Also asserts that the answer is right."""
    checked = tool("verify", *arguments, **variables)
    assert "matches the CPU" in checked.stdout
    assert COMPILED not in checked.stderr
    (step,) = (step for step in tool.profile(*arguments, **variables)["steps"] if layer in step["layers"])
    assert step["fallback_reasons"]
    return step["kernel"], step["fallback_reasons"][0]


@pytest.mark.parametrize("compiler", ["none", "unused"])
def test_nothing_is_compiled_and_every_kernel_is_checked(tool, compiler):
    assert_runs_from_the_bundle(tool, *SSD, FAULTY_COMPILER=compiler)
    assert len(tool.stored("verdict")) >= len(tool.origins(*SSD))


def test_a_gpu_needs_neither_its_probes_nor_the_stopwatchs_delay(tool, bundle):
    bundle.unlink()
    tool.environment["OPENCV_OCL4DNN_PROFILE"] = "gen9"
    tool("bundle", *CONVOLUTION, "--out", bundle)
    assert b"\nlane_width 16\n" in bundle.read_bytes()
    for compiler in ("none", "unused"):
        assert_runs_from_the_bundle(tool, *CONVOLUTION, FAULTY_COMPILER=compiler)


def test_a_detectors_resizing_is_bundled_too(bundle):
    assert "preprocess" in [kernel for kernel, *_ in programs_in(bundle)]


def test_a_wrong_binary_is_barred_though_its_source_has_passed(tool):
    tool.assert_sound(*SSD, OPENCV_OCL4DNN_BUNDLE="")
    kernel, reason = step_of(tool, "sm", *SSD, **NO_COMPILER, FAULTY_KERNEL="softmax", FAULTY_SYMPTOM="wrong")
    assert kernel == "cpu"
    assert "is barred: it gave" in reason


def test_models_share_a_bundle(tool, bundle):
    before = programs_in(bundle)
    tool("bundle", *CONVOLUTION, "--fp16", "--out", bundle)
    assert programs_in(bundle).items() > before.items()
    assert_runs_from_the_bundle(tool, *SSD, **NO_COMPILER)
    assert_runs_from_the_bundle(tool, *CONVOLUTION, "--fp16", **NO_COMPILER)


def test_another_shape_takes_what_serves(tool):
    kernel, reason = step_of(tool, "f", *SSD, "--shape", "1x3x20x24", **NO_COMPILER)
    assert kernel != "cpu"
    assert re.search("made for another .*shape.* stand in.*`ocl4dnn bundle`", reason)


def test_what_it_lacks_is_built_or_else_left_to_the_cpu(tool):
    kernel, reason = step_of(tool, "f", *SSD, "--fp16", **NO_COMPILER)
    assert kernel == "cpu"
    assert re.search("precision.*no compiler.*`ocl4dnn bundle`", reason)
    assert reason in tool("verify", "--strict", *SSD, "--fp16", status=1, **NO_COMPILER).stderr
    kernel, reason = step_of(tool, "f", *SSD, "--fp16")
    assert kernel != "cpu"
    assert "built from source" in reason


def test_another_releases_kernel_is_never_run_and_the_rest_still_serve(tool, bundle):
    edit(bundle, rb"program softmax\n  source \w+", b"program softmax\n  source 0123456789abcdef")
    kernel, reason = step_of(tool, "sm", *SSD, **NO_COMPILER)
    assert kernel == "cpu"
    assert re.search("'softmax' is another release's.*`ocl4dnn bundle`", reason)
    assert tool.origins(*SSD, **NO_COMPILER).count("bundle") == len(tool.origins(*SSD)) - 1
    assert step_of(tool, "sm", *SSD)[0] != "cpu"

    tool("bundle", *SSD, "--out", bundle)
    assert_runs_from_the_bundle(tool, *SSD, **NO_COMPILER)
    assert "0123456789abcdef" in [source for _, source, _ in programs_in(bundle)]


def test_a_configuration_that_is_no_longer_offered(tool, bundle):
    edit(bundle, rb"configuration softmax.*", b"configuration retired SIZE=3")
    kernel, reason = step_of(tool, "sm", *SSD, **NO_COMPILER)
    assert kernel.startswith("softmax")
    assert "'retired SIZE=3' is not on offer" in reason


def test_after_a_driver_update(tool, bundle):
    assert_runs_from_the_bundle(tool, *SSD, **NO_COMPILER, FAULTY_VERSION="2")
    kernel, reason = step_of(tool, "sm", *SSD, FAULTY_VERSION="2")
    assert kernel != "cpu"
    assert re.search("for the driver .* built from source", reason)
    assert "give --out a new file" in tool("bundle", *SSD, "--out", bundle, status=1, FAULTY_VERSION="2").stderr


def test_a_bundle_is_not_tuned(tool):
    assert "the bundle fixes the kernels" in tool("tune", *SSD, "--budget", 1, **NO_COMPILER).stderr
    assert not tool.stored("tuning")


def test_an_unusable_file_is_refused_and_left_alone(tool, bundle, original):
    contents = unseal(bundle)
    middle = len(original) // 2
    for words, spoilt in [
        ("is damaged: it does not start", b""),
        ("is damaged: it does not start", SSD[0].read_bytes()),
        ("is damaged: its checksum", original[:middle]),
        ("is damaged: its checksum", original[:middle] + bytes([original[middle] ^ 1]) + original[middle + 1 :]),
        ("is damaged: it lacks the binary", seal(contents[:-1])),
        ("is damaged: it has bytes", seal(contents + b"?")),
        ("is damaged: it has '-", seal(contents.replace(b"  bytes ", b"  bytes -", 1))),
        ("is damaged: it names the unknown lanes", seal(contents.replace(b"\nlanes ", b"\nlanes x", 1))),
        ("is foreign: it is for Other", seal(contents.replace(b"\ndevice ", b"\ndevice Other", 1))),
        ("is newer than this library", original.replace(b"bundle 1\n", b"bundle 2\n", 1)),
    ]:
        bundle.write_bytes(spoilt)
        for command in (["verify"], ["bundle", "--out", bundle]):
            error = tool(*command, *SSD, status=1).stderr.splitlines()[-1]
            assert f"{bundle} {words}" in error
            assert "`ocl4dnn bundle`" in error
        assert bundle.read_bytes() == spoilt
    bundle.unlink()
    assert "there is no such file" in tool("verify", *SSD, status=1).stderr
    assert "cannot write" in tool("bundle", *SSD, "--out", bundle / "inside", status=1).stderr


def test_no_compiler_and_no_bundle(tool):
    tool.environment.update(NO_COMPILER, OPENCV_OCL4DNN_BUNDLE="")
    remedy = "it has no compiler. Make a bundle for it with `ocl4dnn bundle`"
    result = tool("verify", *SSD)
    assert "matches the CPU" in result.stdout
    assert remedy in result.stdout
    assert COMPILED not in result.stderr
    assert remedy in tool("verify", "--strict", *SSD, status=1).stderr
    assert "--binaries" in tool("bundle", *SSD, "--out", tool.folder / "new", status=1).stderr
    for command in (["doctor"], ["doctor", "--full"]):
        assert "has no compiler, so it runs only bundles" in tool(*command, status=1).stdout


def test_binaries_from_an_offline_compiler(tool, bundle):
    tool.environment.update(NO_COMPILER)
    built = programs_in(bundle)
    bundle.unlink()
    folder = tool.folder / "kernels"
    make = ["bundle", *SSD, "--binaries", folder, "--out", bundle]
    tool("kernels", *SSD, "--out", folder)
    assert ".bin is missing" in tool(*make, status=1).stderr
    for file in folder.glob("*.options"):
        defines = " ".join(re.findall(r"-D([A-Z]\S*)", file.read_text()))
        for (kernel, _, others), binary in built.items():
            if (kernel, others) == (file.stem.split("-")[0], defines):
                file.with_suffix(".bin").write_bytes(binary)

    assert "is barred" in tool(*make, status=1, FAULTY_KERNEL="softmax", FAULTY_SYMPTOM="wrong").stderr
    assert not bundle.exists()
    assert COMPILED not in tool(*make).stderr
    assert_runs_from_the_bundle(tool, *SSD)


def test_version_1_opens_whole(tool, bundle):
    """Its binaries are stand-ins, so no release runs them, and each must say why."""
    fixture = TESTDATA / "bundles" / "v1.bundle"
    bundle.write_bytes(fixture.read_bytes())
    tool.environment.update(
        FAULTY_DEVICE_NAME="Example board", FAULTY_PLATFORM_NAME="Example", FAULTY_VERSION="1", OPENCV_OPENCL_DEVICE=""
    )
    kernel, reason = step_of(tool, "sm", *SSD, **NO_COMPILER)
    assert kernel == "cpu"
    assert re.search("(refuses the bundle's binary|release).*`ocl4dnn bundle`", reason)

    tool("bundle", *CONVOLUTION, "--fp16", "--out", bundle)
    assert len(programs_in(fixture)) == 6
    assert programs_in(bundle).items() > programs_in(fixture).items()
    entries = re.findall(rb"^(?:operation .*\n(?:  .*\n)+|device .*\n(?:.*\n){6})", fixture.read_bytes(), re.MULTILINE)
    assert len(entries) == 5
    for entry in entries:
        assert entry in bundle.read_bytes()
    assert_runs_from_the_bundle(tool, *CONVOLUTION, "--fp16", **NO_COMPILER)
