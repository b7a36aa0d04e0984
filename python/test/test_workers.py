"""Threads, pickles and worker processes."""

import multiprocessing
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ocl4dnn_ext
import pytest

# Only a hang reaches this.
PATIENCE_SECONDS = 300


def infer(net, blob):
    net.setInput(blob)
    return net.forward()


def test_forward_lets_other_threads_run(ssd, blobs, releases_the_gil):
    net = ocl4dnn_ext.readNet(*ssd)
    net.setInput(blobs[0])

    def forward():
        assert net.forward() is not None

    assert releases_the_gil(forward, 10_000)


def test_threads_give_the_single_thread_answers(ssd, blobs):
    shared = ocl4dnn_ext.readNet(*ssd)
    expected = [infer(shared, blob) for blob in blobs]
    with ThreadPoolExecutor(len(blobs)) as pool:
        assert np.array_equal(list(pool.map(lambda blob: infer(ocl4dnn_ext.readNet(*ssd), blob), blobs)), expected)
        # A shared Net mixes up whose input is whose, but never two frames.
        for result in pool.map(lambda blob: infer(shared, blob), list(blobs) * 20):
            assert any(np.array_equal(result, answer) for answer in expected)


def test_a_pickle_carries_the_model_and_the_options(ssd, blobs, tmp_path):
    folder = shutil.copytree(ssd[0].parent, tmp_path / "model")
    net = ocl4dnn_ext.readNet(*(folder / path.name for path in ssd), precision=ocl4dnn_ext.PRECISION_FP16)
    shutil.rmtree(folder)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(net))))
    assert np.array_equal(infer(copy, blobs[0]), infer(net, blobs[0]))
    assert copy.report().precision == ocl4dnn_ext.PRECISION_FP16


def test_spawned_workers(ssd, blobs):
    net = ocl4dnn_ext.readNet(*ssd)
    expected = [infer(net, blob) for blob in blobs]
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        results = pool.starmap_async(infer, [(net, blob) for blob in blobs]).get(PATIENCE_SECONDS)
    assert np.array_equal(results, expected)


def test_forked_workers_of_a_process_that_only_read_the_net(ssd):
    program = """import multiprocessing, numpy, ocl4dnn_ext, sys
def infer(net):
    net.setInput(numpy.linspace(-1, 1, 768).reshape(1, 3, 16, 16))
    return net.forward()
net = ocl4dnn_ext.readNet(*sys.argv[1:])
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert numpy.array_equal(pool.apply(infer, [net]), infer(net))"""
    subprocess.run([sys.executable, "-c", program, *ssd], check=True, timeout=PATIENCE_SECONDS)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_after_the_first_frame_is_an_error_and_no_hang(ssd, blobs):
    net = ocl4dnn_ext.readNet(*ssd)
    infer(net, blobs[0])
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(ocl4dnn_ext.error, match="spawn"):
        pool.apply_async(infer, (net, blobs[0])).get(PATIENCE_SECONDS)


@pytest.mark.parametrize("call", ["net.forward()", "detector.detect(frame)", "detector.submit(frame)"])
def test_a_program_may_end_while_daemon_threads_work(ssd, call):
    program = f"""import numpy, ocl4dnn_ext, sys, threading
net = ocl4dnn_ext.readNet(*sys.argv[1:])
net.setInput(numpy.zeros((1, 3, 16, 16)))
detector = ocl4dnn_ext.Detector(net, size=(16, 16))
frame = numpy.zeros((48, 80, 3), numpy.uint8)
working = threading.Event()
def work():
    while True:
        {call}
        working.set()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
working.wait()"""
    subprocess.run([sys.executable, "-c", program, *ssd], check=True, timeout=PATIENCE_SECONDS)
