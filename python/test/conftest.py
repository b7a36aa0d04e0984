"""These tests import the installed package: pip install . pytest opencv-python-headless"""

import sys
import threading
from pathlib import Path

import numpy as np
import pytest

CASES = Path(__file__).resolve().parents[2] / "testdata/cases"


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENCV_OCL4DNN_CONFIG_PATH", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cases():
    return CASES


@pytest.fixture(scope="session")
def ssd():
    """The model and the description of a tiny detector."""
    return CASES / "det_basic/net.caffemodel", CASES / "det_basic/net.prototxt"


@pytest.fixture
def blobs():
    return np.random.default_rng(0).uniform(-1, 1, (4, 1, 3, 16, 16)).astype(np.float32)


@pytest.fixture
def releases_the_gil():
    """Tells whether another thread gets to run within so many calls of an action."""

    def check(action, calls):
        started, ran = threading.Event(), threading.Event()
        other = threading.Thread(target=lambda: started.wait() and ran.set())
        interval = sys.getswitchinterval()
        # From here on, only a thread that gives the GIL away loses it.
        sys.setswitchinterval(300)
        try:
            other.start()
            started.set()
            for _ in range(calls):
                action()
                if ran.is_set():
                    return True
            return False
        finally:
            sys.setswitchinterval(interval)
            other.join()

    return check
