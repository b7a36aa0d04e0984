import contextlib
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "tool"), str(HERE.parents[3] / "perf")]
pytest.register_assert_rewrite("harness", "project")

from project import Project  # noqa: E402


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def project(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.closing(Project(cache)) as runner:
        yield runner
