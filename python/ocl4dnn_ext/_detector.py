"""The frame API: 8-bit pictures in, boxes out."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _engine
from ._net import Net
from ._report import Report, report_from

_LARGEST_ARRAY = 2**31 - 1
_COLOURS = 3


class Detection(NamedTuple):
    classId: int
    score: float
    box: tuple[float, float, float, float]
    """x, y, width and height in the frame's pixels. It may reach beyond the frame."""


class PendingDetections:
    """A submitted frame's answer. It may outlive its Detector."""

    def __init__(self, pending: _engine.PendingDetections) -> None:
        self._pending = pending

    def done(self) -> bool:
        """Whether result would return at once."""
        return self._pending.done()

    def result(self) -> list[Detection]:
        """Waits for the frame, and gives or raises what Detector.detect would."""
        return [Detection(*row) for row in self._pending.result()]


class Detector:
    """Runs an SSD on 8-bit grey, BGR or BGRA frames of any size. Any number of threads may share one.

    The keywords are the fields of the C++ API's DetectorSettings, with MobileNet-SSD's defaults. The network sees
    (pixel - mean) * scale at `size`, which is a width and a height. A lone mean applies to every channel.

    The first call opens the Net's device, and checks that the settings suit the network.
    """

    def __init__(
        self,
        net: Net,
        *,
        size: tuple[int, int] = (300, 300),
        scale: float = 1 / 127.5,
        mean: float | Sequence[float] = 127.5,
        swapRB: bool = False,
        channels: int = 3,
        minScore: float = 0.0,
        largestBatch: int = 1,
    ) -> None:
        if not isinstance(net, Net):
            raise TypeError(f"a Detector needs a Net from ocl4dnn_ext.readNet, not {type(net)}")
        if np.shape(size) != (2,):
            raise ValueError(f"the size must be a width and a height, not {size!r}")
        means = [float(value) for value in np.ravel(mean)]
        if len(means) not in {1, _COLOURS}:
            raise ValueError(f"the mean must be 1 number or {_COLOURS}, not {len(means)}")
        self._net = net
        self._settings: dict[str, Any] = {
            "size": tuple(size),
            "scale": scale,
            "mean": means * (_COLOURS // len(means)),
            "swapRB": bool(swapRB),
            "channels": channels,
            "minScore": minScore,
            "largestBatch": largestBatch,
        }
        self._detector = _engine.Detector(net._net, **self._settings)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Detector, **self._settings), (self._net,)

    def warmUp(self) -> None:
        """Builds and checks every kernel, which the first frames would otherwise wait for."""
        self._detector.warmUp()

    def detect(self, frame: ArrayLike) -> list[Detection]:
        """Gives the detections in the order of the network's DetectionOutput."""
        return [Detection(*row) for row in self._detector.detect(_pixels_of(frame))]

    def submit(self, frame: ArrayLike) -> PendingDetections:
        """As detect, but waits only for room among the few frames on their way. The frame may be reused at once."""
        return PendingDetections(self._detector.submit(_pixels_of(frame)))

    def report(self) -> Report:
        """How a recent frame ran."""
        return report_from(self._detector.report())


def _pixels_of(frame: ArrayLike | None) -> NDArray[np.uint8]:
    if frame is None:
        raise TypeError("the frame is None. Check that it was read")
    pixels = np.asarray(frame)
    if pixels.dtype != np.uint8:
        raise TypeError(f"the frame must hold uint8, not {pixels.dtype}")
    if pixels.ndim < 2 or pixels.shape[2:] not in {(), (1,), (3,), (4,)}:
        raise ValueError(f"the frame must have rows, columns and 1, 3 or 4 channels, but has the shape {pixels.shape}")
    if not 0 < pixels.size <= _LARGEST_ARRAY:
        raise ValueError(f"the frame is empty or far too large: it has the shape {pixels.shape}")
    return np.ascontiguousarray(np.atleast_3d(pixels))
