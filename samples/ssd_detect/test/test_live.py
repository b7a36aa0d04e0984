"""A network camera, played by an MJPEG server on loopback."""

import fcntl
import json
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from harness import PATIENCE_SECONDS, TINY, assert_refused, picture, read_until, read_video, running

FRAME_SECONDS = 0.01


class Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        if camera.unplugged.is_set():
            self.send_error(503)
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for _ in range(int(PATIENCE_SECONDS / FRAME_SECONDS)):
            if camera.unplugged.wait(FRAME_SECONDS):
                return
            jpeg = cv2.imencode(".jpg", camera.scene)[1].tobytes()
            try:
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
                self.wfile.write(jpeg + b"\r\n")
            except ConnectionError:
                return
            with camera.progress:
                camera.sent += 1
                camera.progress.notify_all()


class Camera(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Stream)
        self.url = f"http://127.0.0.1:{self.server_port}/door"
        self.scene = picture()
        self.unplugged = threading.Event()
        self.progress = threading.Condition()
        self.sent = 0

    def send(self, frames):
        with self.progress:
            goal = self.sent + frames
            assert self.progress.wait_for(lambda: self.sent >= goal, PATIENCE_SECONDS)


@pytest.fixture
def camera():
    with Camera() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.unplugged.set()
        server.shutdown()


def stop(process):
    process.send_signal(signal.SIGINT)
    out, err = process.stdout.read(), process.stderr.read()
    assert process.wait() == 0, err
    return out, err


def test_a_lost_camera_is_reconnected_and_recorded_whole(camera):
    with running(*TINY, camera.url, "--json", "--out", "door.avi") as process:
        before = json.loads(process.stdout.readline())["detections"]
        camera.unplugged.set()
        read_until(process.stderr, "reconnecting")
        camera.scene = picture(1, width=200)
        camera.unplugged.clear()
        read_until(process.stderr, "reconnected to")
        printed = 2
        while json.loads(process.stdout.readline())["detections"] == before:
            printed += 1
        out, err = stop(process)
    assert "reconnections: 1" in err
    assert len(read_video("door.avi")) == printed + len(out.splitlines())


def test_stale_frames_are_dropped(camera):
    with running(*TINY, camera.url, "--json") as process:
        # An unread pipe stalls the program while the camera goes on.
        fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)
        numbers = [json.loads(process.stdout.readline())["frame"]]
        camera.send(100)
        numbers += [json.loads(process.stdout.readline())["frame"] for _ in range(30)]
        _, err = stop(process)
    assert numbers == sorted(set(numbers))
    skipped = numbers[-1] + 1 - len(numbers)
    assert 0 < skipped <= int(re.search(r"stale frames dropped: (\d+)", err)[1])


def test_a_camera_that_is_down_at_the_start_is_an_error_without_its_password(camera):
    camera.unplugged.set()
    url = camera.url.replace("//", "//user:example@")
    assert_refused(*TINY, url, "--json", cause=f"cannot open the stream '{camera.url}'")
