#!/usr/bin/env python3
"""Writes this folder's networks. Needs numpy, onnx and TensorBoard, which has TensorFlow's messages."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from tensorboard.compat.proto import graph_pb2, types_pb2

STEPS, SAMPLES, DEPTH, UNITS = 5, 3, 7, 13
FOLDER = Path(__file__).parent
RANDOM = np.random.default_rng(1)


def seeded(*shape: int) -> Any:
    return RANDOM.uniform(-0.4, 0.4, shape).astype(np.float32)


def write_onnx(name: str, kind: str, peepholes: bool = False, **attributes: Any) -> None:
    directions = 2 if attributes.get("direction") == "bidirectional" else 1
    rows = (4 if kind == "LSTM" else 3) * UNITS
    state = [directions, SAMPLES, UNITS]
    shapes = {"W": [directions, rows, DEPTH], "R": [directions, rows, UNITS], "B": [directions, 2 * rows], "h0": state}
    outputs = {"Y": [STEPS, *state]}
    if kind == "LSTM":
        shapes["c0"] = state
        outputs |= {"Y_h": state, "Y_c": state}
    if peepholes:
        shapes["P"] = [directions, 3 * UNITS]
    inputs = ["X", *shapes]
    inputs.insert(4, "")  # no sequence lengths
    nodes = [helper.make_node(kind, inputs, list(outputs), name="layer", hidden_size=UNITS, **attributes)]
    # OpenCV only hands out a layer's first output by name.
    nodes += [helper.make_node("Neg", [each], [f"minus_{each}"]) for each in outputs]
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info("X", onnx.TensorProto.FLOAT, [STEPS, SAMPLES, DEPTH])],
        [helper.make_tensor_value_info(f"minus_{each}", onnx.TensorProto.FLOAT, outputs[each]) for each in outputs],
        [numpy_helper.from_array(seeded(*shape), each) for each, shape in shapes.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    onnx.checker.check_model(model)
    onnx.save(model, FOLDER / f"{name}.onnx")


def write_block_lstm() -> None:
    graph = graph_pb2.GraphDef()
    graph.node.add(name="X", op="Placeholder").attr["dtype"].type = types_pb2.DT_FLOAT
    shapes = {"length": [1], "c0": [SAMPLES, UNITS], "h0": [SAMPLES, UNITS], "kernel": [DEPTH + UNITS, 4 * UNITS]}
    shapes |= {"input_peephole": [UNITS], "forget_peephole": [UNITS], "output_peephole": [UNITS], "bias": [4 * UNITS]}
    for name, shape in shapes.items():
        tensor = graph.node.add(name=name, op="Const").attr["value"].tensor
        tensor.dtype = types_pb2.DT_FLOAT
        tensor.tensor_content = seeded(*shape).tobytes()
        for size in shape:
            tensor.tensor_shape.dim.add(size=size)
    length, *others = shapes
    layer = graph.node.add(name="layer", op="BlockLSTM", input=[length, "X", *others])
    layer.attr["forget_bias"].f = 1
    layer.attr["cell_clip"].f = 0.5
    layer.attr["use_peephole"].b = True
    graph.node.add(name="result", op="Tanh", input=["layer"])
    (FOLDER / "block_lstm.pb").write_bytes(graph.SerializeToString(deterministic=True))


if __name__ == "__main__":
    for direction in ("forward", "reverse", "bidirectional"):
        write_onnx(f"lstm_{direction}", "LSTM", direction=direction)
        write_onnx(f"gru_{direction}", "GRU", direction=direction, linear_before_reset=1)
    write_onnx("lstm_peepholes", "LSTM", peepholes=True, clip=0.5, input_forget=1)
    write_onnx("gru_reset_first", "GRU", linear_before_reset=0)
    write_block_lstm()
