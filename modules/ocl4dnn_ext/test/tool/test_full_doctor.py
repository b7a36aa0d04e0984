"""`ocl4dnn doctor --full` on a driver that breaks kernels."""

import getpass
import re
import socket

NETWORKS = [f"{network} {precision}" for network in ("MobileNet-SSD", "VGG-SSD300") for precision in ("FP32", "FP16")]


def rows_of(report):
    """Each check's verdict and summary."""
    return {name: rest for name, *rest in re.findall(r"^(\S.*?) +(ok|FAILED) +[\d.]+ s  (.*)", report, re.MULTILINE)}


def test_one_wrong_kernel_is_named_and_all_else_passes(tool):
    result = tool.on_mock_driver()("doctor", "--full", status=1, FAULTY_KERNEL="unpool", FAULTY_SYMPTOM="wrong")
    report, rows = result.stdout, rows_of(result.stdout)
    assert [name for name, (verdict, _) in rows.items() if verdict != "ok"] == ["Unpool.BothPrecisions"]
    assert re.search(r"\n    'unpool' on unpool window 3x3 .*: it gave", report)
    assert re.search("these failed: .*Unpool.BothPrecisions\n", report)

    assert re.fullmatch(r"(\d+) of \1 right; [1-9]\d* in FP16, .*", rows["Convolution.Tiled"][1])
    for network in NETWORKS:
        assert re.fullmatch(r"matches the CPU, .* [1-9]\d* launches; .* then [\d.]+ ms", rows[network][1])
    for fact in ("ocl4dnn_ext", "OpenCV", "Driver", "Largest work-group", "Probed subgroups", "Extensions"):
        assert re.search(f"^{fact}  +\\S", report, re.MULTILINE)
    assert f"[{len(rows)}/{len(rows)}] " in result.stderr

    assert not tool.cache.exists()
    assert not {socket.gethostname(), getpass.getuser()} & set(re.findall(r"[\w.-]+", report))


def test_a_crash_ends_only_its_own_check(tool):
    arguments = ["doctor", "--full", "--no_subgroups"]
    rows = rows_of(tool.on_mock_driver()(*arguments, status=1, FAULTY_KERNEL="*", FAULTY_SYMPTOM="crash").stdout)
    assert re.match(r"It crashed \(Aborted\) while running 'tiled .* on convolution", rows["Convolution.Tiled"][1])
    for network in NETWORKS:
        assert rows[network] == ["FAILED", "It crashed (Aborted) while running the network"]


def test_without_a_device_it_stops_with_a_remedy(tool):
    report = tool("doctor", "--full", status=1, **tool.without_drivers()).stdout
    assert "Remedy:" in report
    assert not rows_of(report)


def test_the_home_folder_stays_private(tool):
    report = tool("doctor", "--full", "--device", "/home/someone/card", status=1, HOME="/home/someone").stdout
    assert "no OpenCL device matches '~/card'" in report
