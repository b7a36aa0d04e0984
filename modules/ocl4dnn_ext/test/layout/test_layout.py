"""The library's folders depend on each other in one direction only."""

import graphlib
import re
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"
FILES = [path for path in sorted(SOURCES.rglob("*")) if path.suffix in {".cpp", ".hpp", ".cl", ".h"}]

MAY_INCLUDE = {
    "common": set(),
    "graph": {"common"},
    "device": {"common"},
    "store": {"common", "device"},
    "compiler": {"common", "graph", "device", "store"},
    "tuning": {"common", "graph", "device", "store", "compiler"},
    "ops": {"common", "graph", "device", "compiler"},
    "readers": {"common", "graph", "ops"},
    "runtime": {"common", "graph", "device", "store", "compiler", "tuning", "ops"},
    "api": {"common", "graph", "device", "runtime", "readers"},
    "training": {"common", "graph", "device", "store", "compiler", "ops", "runtime", "readers"},
}


def folder_of(path):
    return path.relative_to(SOURCES).parts[0]


def includes_of(path):
    names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    found = [path.parent / name if "/" not in name else SOURCES / name for name in names]
    assert all(file.is_file() and ".." not in file.parts for file in found), path
    return found


def reached_from(path):
    reached, waiting = set(), [path]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += includes_of(file)
    return reached


def libraries_of(path):
    return {
        name for file in reached_from(path) for name in re.findall(r"^#include <(.*)>", file.read_text(), re.MULTILINE)
    }


def test_the_table_has_every_folder_and_no_cycle():
    assert {folder_of(path) for path in FILES} == set(graphlib.TopologicalSorter(MAY_INCLUDE).static_order())


def test_each_folder_includes_only_those_below_it():
    for path in FILES:
        # An operation's sweep runs on the test bench, and is no part of the library.
        allowed = MAY_INCLUDE[folder_of(path)] | {folder_of(path)}
        if "sweep" in path.name and folder_of(path) == "ops":
            allowed.add("tuning")
        assert {folder_of(file) for file in includes_of(path)} <= allowed, path


def test_operations_build_on_each_other_without_a_cycle():
    needs = {folder: set() for folder in (SOURCES / "ops").iterdir() if folder.is_dir()}
    for path in FILES:
        if path.parent in needs:
            needs[path.parent] |= {file.parent for file in includes_of(path)} & set(needs) - {path.parent}
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(needs) > 10


def test_readers_know_no_device():
    for path in FILES:
        if folder_of(path) == "readers":
            assert {folder_of(file) for file in reached_from(path)} <= {"common", "graph", "ops", "readers"}, path


def test_opencl_and_opencv_stay_in_their_folders():
    for path in FILES:
        libraries = libraries_of(path)
        if folder_of(path) != "device":
            assert not [name for name in libraries if name.startswith("CL/")], path
        if folder_of(path) not in {"readers", "runtime", "api", "training"}:
            assert not [
                name for name in libraries if name.startswith("opencv2/") and not name.startswith("opencv2/core")
            ], path
        if folder_of(path) == "graph":
            assert not [name for name in libraries if name.startswith("opencv2/")], path
