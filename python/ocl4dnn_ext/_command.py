"""The `ocl4dnn` command, which is a program inside the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("bin") / "ocl4dnn"
    if not program.exists():
        sys.exit("ocl4dnn: this package was built without the command, which needs CLI11 and nlohmann-json")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])
