"""Runs OpenCV's networks on an OpenCL device.

net = ocl4dnn_ext.readNet("weights.caffemodel", "deploy.prototxt")
net.setInput(blob)
detections = net.forward()
"""

from ._detector import Detection, Detector, PendingDetections
from ._engine import error
from ._net import PRECISION_FP16, PRECISION_FP32, Net, readNet
from ._report import Report, StepReport

__all__ = [
    "PRECISION_FP16",
    "PRECISION_FP32",
    "Detection",
    "Detector",
    "Net",
    "PendingDetections",
    "Report",
    "StepReport",
    "error",
    "readNet",
]
