"""The network's shape, and its Caffe files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scenes import Array

SIDE = 300
CLASSES = 11  # The background, then 0 to 9.
PRIOR_ASPECT = 0.55
CENTRE_VARIANCE, SIZE_VARIANCE = 0.1, 0.2
STEM_CHANNELS = 24
# A depthwise and a pointwise convolution each: output channels, stride, and the heights of the priors that follow.
BLOCKS: list[tuple[int, int, tuple[int, ...]]] = [
    (48, 2, ()),
    (48, 1, ()),
    (96, 2, ()),
    (96, 1, ()),
    (96, 1, ()),
    (96, 1, (20, 30)),
    (160, 2, ()),
    (160, 1, ()),
    (160, 1, ()),
    (160, 1, (45, 66)),
    (192, 2, ()),
    (192, 1, ()),
    (192, 1, (96, 140, 205)),
]


@dataclass
class Convolution:
    name: str
    source: str
    inputs: int
    outputs: int
    kernel: int = 1
    stride: int = 1
    groups: int = 1
    is_head: bool = False


@dataclass
class Level:
    """A feature map that boxes are predicted from."""

    source: str
    step: int
    heights: tuple[int, ...]


def layout() -> tuple[list[Convolution], list[Level]]:
    convolutions = [Convolution("conv0", "data", 1, STEM_CHANNELS, kernel=3, stride=2)]
    levels = []
    source, inputs, step = "conv0", STEM_CHANNELS, 2
    for number, (outputs, stride, heights) in enumerate(BLOCKS, 1):
        name = f"conv{number}"
        convolutions.append(Convolution(f"{name}_dw", source, inputs, inputs, kernel=3, stride=stride, groups=inputs))
        convolutions.append(Convolution(name, f"{name}_dw", inputs, outputs))
        source, inputs, step = name, outputs, step * stride
        if heights:
            levels.append(Level(name, step, heights))
            convolutions.append(Convolution(f"{name}_loc", name, outputs, 4 * len(heights), is_head=True))
            convolutions.append(Convolution(f"{name}_conf", name, outputs, CLASSES * len(heights), is_head=True))
    return convolutions, levels


CONVOLUTIONS, LEVELS = layout()


def priors() -> Array:
    """Centre and size in pixels, in PriorBox's order."""
    rows = []
    for level in LEVELS:
        centres = (np.arange(-(-SIDE // level.step)) + 0.5) * level.step
        rows += [(x, y, PRIOR_ASPECT * height, height) for y in centres for x in centres for height in level.heights]
    return np.array(rows, np.float32)


def description() -> str:
    lines = ['name: "digits"', 'input: "data"', f"input_shape {{ dim: 1 dim: 3 dim: {SIDE} dim: {SIDE} }}"]

    def add(name: str, kind: str, sources: list[str], parameters: str = "", top: str = "") -> str:
        bottoms = " ".join(f'bottom: "{source}"' for source in sources)
        settings = f"\n  {parameters}" if parameters else ""
        lines.append(f'layer {{ name: "{name}" type: "{kind}" {bottoms} top: "{top or name}"{settings} }}')
        return name

    for layer in CONVOLUTIONS:
        shape = f"kernel_size: {layer.kernel} pad: {layer.kernel // 2} stride: {layer.stride} group: {layer.groups}"
        add(layer.name, "Convolution", [layer.source], f"convolution_param {{ num_output: {layer.outputs} {shape} }}")
        if layer.is_head:
            add(f"{layer.name}_perm", "Permute", [layer.name], "permute_param { order: 0 order: 2 order: 3 order: 1 }")
            add(f"{layer.name}_flat", "Flatten", [f"{layer.name}_perm"], "flatten_param { axis: 1 }")
        else:
            add(f"{layer.name}_relu", "ReLU", [layer.name], top=layer.name)
    variances = " ".join(f"variance: {value}" for value in [CENTRE_VARIANCE] * 2 + [SIZE_VARIANCE] * 2)
    for level in LEVELS:
        sizes = " ".join(f"width: {PRIOR_ASPECT * height:g} height: {height}" for height in level.heights)
        parameters = f"prior_box_param {{ {sizes} step: {level.step} offset: 0.5 clip: false\n    {variances} }}"
        add(f"{level.source}_priors", "PriorBox", [level.source, "data"], parameters)
    for name, suffix, axis in ("loc", "loc_flat", 1), ("conf", "conf_flat", 1), ("priors", "priors", 2):
        add(name, "Concat", [f"{level.source}_{suffix}" for level in LEVELS], f"concat_param {{ axis: {axis} }}")
    add("conf_rows", "Reshape", ["conf"], f"reshape_param {{ shape {{ dim: 0 dim: -1 dim: {CLASSES} }} }}")
    add("conf_softmax", "Softmax", ["conf_rows"], "softmax_param { axis: 2 }")
    add("scores", "Flatten", ["conf_softmax"], "flatten_param { axis: 1 }")
    rules = (
        f"detection_output_param {{ num_classes: {CLASSES} share_location: true background_label_id: 0"
        " code_type: CENTER_SIZE\n    confidence_threshold: 0.5 keep_top_k: 100"
        " nms_param { nms_threshold: 0.35 top_k: 100 } }"
    )
    add("detection_out", "DetectionOutput", ["loc", "scores", "priors"], rules)
    return "\n".join(lines) + "\n"


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, payload: bytes) -> bytes:
    """A length-delimited field of Protocol Buffers, the one kind that a .caffemodel needs."""
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def blob_proto(values: Array) -> bytes:
    data, shape, dimensions = 5, 7, 1
    sides = b"".join(map(varint, values.shape))
    return field(data, values.astype("<f4").tobytes()) + field(shape, field(dimensions, sides))


def write_caffe(folder: Path, weights: dict[str, list[Array]]) -> None:
    """`weights` has each convolution's filters and biases. The network learns on grey, and is written for BGR."""
    filters, biases = weights["conv0"]
    weights = weights | {"conv0": [filters * np.reshape([0.114, 0.587, 0.299], (1, 3, 1, 1)), biases]}
    layer, name, blob = 100, 1, 7
    layers = [
        field(name, key.encode()) + b"".join(field(blob, blob_proto(values)) for values in blobs)
        for key, blobs in weights.items()
    ]
    (folder / "digits.caffemodel").write_bytes(b"".join(field(layer, message) for message in layers))
    (folder / "digits.prototxt").write_text(description(), encoding="utf-8")
