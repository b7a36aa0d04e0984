"""`ocl4dnn tune`, also when it is interrupted or shares its folder."""

import signal
import time

from harness import CONVOLUTION, PATIENCE, SSD


def tune_until_an_entry_is_stored(tool):
    process = tool.start("tune", *SSD, "--budget", PATIENCE)
    deadline = time.monotonic() + PATIENCE
    while not tool.stored("tuning") and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.002)
    assert tool.stored("tuning")
    return process


def test_tuning_is_asked_for_then_used_and_exported(tool):
    assert "user tuning" not in tool.origins(*CONVOLUTION)
    assert tool.stored("tuning") == {}
    assert "100%" in tool("tune", *CONVOLUTION, "--budget", 1).stderr
    assert "user tuning" in tool.origins(*CONVOLUTION)
    tool("cache", "export", tool.folder / "fleet.txt")
    tool("cache", "clear")
    tool("cache", "import", tool.folder / "fleet.txt")
    assert "user tuning" in tool.origins(*CONVOLUTION)
    tool.assert_sound(*CONVOLUTION)


def test_a_search_that_could_not_be_kept_does_not_start(tool):
    tool.cache.parent.write_text("a file where the folder should be")
    tool.assert_refused("cannot write", "tune", *CONVOLUTION)
    assert "matches the CPU" in tool("verify", *CONVOLUTION).stdout


def test_ctrl_c_keeps_what_was_found(tool):
    process = tune_until_an_entry_is_stored(tool)
    process.send_signal(signal.SIGINT)
    assert "Stopped early" in tool.finish(process, 128 + signal.SIGINT).stdout
    assert "user tuning" in tool.origins(*SSD)


def test_a_killed_run_loses_no_finished_entry(tool):
    process = tune_until_an_entry_is_stored(tool)
    finished = set(tool.stored("tuning"))
    process.kill()
    tool.finish(process, -signal.SIGKILL)
    tool.assert_sound(*SSD)
    assert finished <= set(tool.stored("tuning"))
    assert "user tuning" in tool.origins(*SSD)


def test_eight_processes_share_one_folder(tool):
    # Pairs compete for the same entries.
    models = [[*CONVOLUTION, "--shape", f"1x4x{side}x8"] for side in (4, 5, 6, 7)]
    for process in [tool.start("tune", *model, "--budget", 2) for model in 2 * models]:
        tool.finish(process)
    for model in models:
        assert "user tuning" in tool.origins(*model)
        tool.assert_sound(*model)
