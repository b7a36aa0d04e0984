"""The C++ API's reports as plain values, which print, compare and pickle."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class StepReport:
    """Some fused layers and the kernel that computes them."""

    layers: list[str]
    kernel: str
    """The kernel family and its parameters, or "cpu"."""
    origin: str
    """Which tuning chose the kernel, or "cost model"."""
    fallbackReasons: list[str]
    """Why this step does not run its first choice."""
    launches: int
    microseconds: float
    """Set by Net.profile alone, as is shareOfPeak."""
    shareOfPeak: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """How a Net ran its last forward, or a Detector a recent frame."""

    device: str
    driver: str
    precision: int
    """The precision in use, which is PRECISION_FP32 after an overflow."""
    fallbackReasons: list[str]
    """Fallbacks that concern the whole network."""
    steps: list[StepReport]
    launches: int
    weightBytes: int
    """Device memory that holds packed weights."""
    workingBytes: int
    """All other device memory."""


def report_from(fields: dict[str, Any]) -> Report:
    steps = [StepReport(**step) for step in fields.pop("steps")]
    return Report(steps=steps, **fields)
