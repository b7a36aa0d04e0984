"""Runs the built `ocl4dnn` with a cache folder of its own."""

import json
import os
import subprocess
from pathlib import Path

TOOL = Path(os.environ["OCL4DNN_TOOL"])
TESTDATA = Path(__file__).resolve().parents[4] / "testdata"
# Only a hang takes this long.
PATIENCE = 900


def model(case):
    folder = TESTDATA / "cases" / case
    return [folder / "net.caffemodel", folder / "net.prototxt"]


SSD = model("det_basic")
CONVOLUTION = model("conv_few_outputs")


class Tool:
    """Keyword arguments in capitals are environment variables."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "a caché" / "ocl4dnn_ext"
        self.program = TOOL
        self.environment = {**os.environ, "OPENCV_OCL4DNN_CONFIG_PATH": str(self.cache.parent)}
        # On such small models, PoCL's optimiser would take most of the time.
        self.environment.setdefault("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")
        self.processes = []

    def on_mock_driver(self):
        """Puts ../faults' driver before the real one."""
        self.environment["LD_PRELOAD"] = f"{os.environ.get('LD_PRELOAD', '')} {os.environ['FAULTY_DRIVER']}"
        return self

    def close(self):
        for process in self.processes:
            with process:
                process.kill()

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            [self.program, *map(str, arguments)],
            env={**self.environment, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self.processes.append(process)
        return process

    def finish(self, process, status=0):
        output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, f"{process.args}\n{output}\n{errors}"
        return subprocess.CompletedProcess(process.args, status, output, errors)

    def __call__(self, *arguments, status=0, **variables):
        return self.finish(self.start(*arguments, **variables), status)

    def assert_refused(self, words, *arguments, status=1, **variables):
        errors = self(*arguments, status=status, **variables).stderr
        assert words in errors
        assert errors.count("\n") == 1, errors

    def profile(self, *arguments, **variables):
        return json.loads(self("profile", "--json", *arguments, **variables).stdout)

    def origins(self, *arguments, **variables):
        return [step["origin"] for step in self.profile(*arguments, **variables)["steps"]]

    def assert_sound(self, *arguments, **variables):
        """The answers are right, and come with no complaint about the cache or a kernel."""
        assert "Unusable" not in self("cache", "list").stdout
        output = self("verify", "--strict", *arguments, **variables).stdout
        assert "matches the CPU" in output
        assert "Fallback" not in output

    def stored(self, kind):
        """The contents of the finished entries of one kind, by file."""
        return {path: path.read_bytes() for path in self.cache.glob(f"{kind}/*") if path.suffix in (".txt", ".bin")}

    def without_drivers(self):
        (self.folder / "no vendors").mkdir(exist_ok=True)
        return {"OCL_ICD_VENDORS": str(self.folder / "no vendors"), "OPENCV_OPENCL_DEVICE": ""}
