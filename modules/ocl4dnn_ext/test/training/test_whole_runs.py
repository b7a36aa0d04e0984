"""Long runs, and the commands of docs/training.md."""

import re
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import cv2
import fashion
import numpy as np
from caffe_training import data_layer, datum, write_lmdb
from harness import TESTDATA, TOOL
from project import COMMAND, loss, product

ROOT = TESTDATA.parent


def peaks_in_megabytes(project, examples, steps):
    """After each 300 steps."""
    if not Path(source := f"examples{examples}").exists():
        write_lmdb(Path(source), [datum(np.ones((3, 32, 32), np.uint8), 0)] * examples)
    net = data_layer(source, 100, "scale: 0.001") + product("scores", "data", 2) + loss("scores")
    project.write(net, 'base_lr: 0.001 lr_policy: "fixed" max_iter: 100000000 display: 300')
    process = project.start(*COMMAND)
    status = Path(f"/proc/{process.pid}/status")
    peaks = (
        int(re.search(r"VmHWM:\s+(\d+)", status.read_text())[1]) / 1000 for line in process.stdout if "loss" in line
    )
    taken = list(islice(peaks, 1, 1 + steps // 300))
    process.kill()
    return taken


def test_memory_grows_neither_with_the_steps_nor_with_the_data(project):
    del project.environment["POCL_EXTRA_BUILD_FLAGS"]
    # The first run compiles the kernels.
    peaks_in_megabytes(project, 15000, 300)
    long = peaks_in_megabytes(project, 15000, 6000)
    assert long[19] < long[0] + 16
    assert peaks_in_megabytes(project, 150000, 3000)[9] < long[0] + 16


def test_the_manual_goes_from_a_folder_of_pictures_to_a_classifier(project):
    del project.environment["POCL_EXTRA_BUILD_FLAGS"]
    names = {1: "trousers", 7: "sports shoes", 8: "bags"}
    for number, (picture, label) in enumerate(zip(*fashion.examples("train", 2000), strict=True)):
        if label in names:
            Path("pictures", names[label]).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(f"pictures/{names[label]}/{number}.jpg", cv2.resize(picture[0], (40 + number % 9, 44)))
    pictures, labels = fashion.examples("t10k", 100)
    cv2.imwrite("new.jpg", pictures[labels == 7][0, 0])
    shutil.copytree(ROOT / "samples/train", "ocl4dnn_ext/samples/train")
    environment = {**project.environment, "PATH": f"{TOOL.parent}:/usr/bin:/bin"}
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/training.md").read_text(), re.DOTALL)[:3])
    output = subprocess.run(
        ["sh", "-ec", script], env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    assert float(re.findall(r"Test at .* accuracy ([^,]+)", output)[-1]) > 0.9
    assert output.splitlines()[-1].startswith("new.jpg: sports shoes")
