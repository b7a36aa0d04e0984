"""A user's files for `ocl4dnn train`, in the current folder."""

from pathlib import Path

import caffe_net
import numpy as np
from caffe_training import data_layer, datum, layer, write_lmdb
from harness import Tool

NOISE = '{ type: "gaussian" std: 0.4 }'
COMMAND = "train", "--solver=solver.prototxt"


def convolution(name, bottom, columns, settings, filler=NOISE):
    return layer(
        "Convolution",
        name,
        bottom,
        f"convolution_param {{ num_output: {columns} {settings} weight_filler {filler} bias_filler {NOISE} }}",
    )


def product(name, bottom, columns, settings="", filler=NOISE, learning=""):
    return layer(
        "InnerProduct",
        name,
        bottom,
        f"{learning} inner_product_param {{ num_output: {columns} {settings} "
        f"weight_filler {filler} bias_filler {NOISE} }}",
    )


def pooling(name, bottom, settings):
    return layer("Pooling", name, bottom, f"pooling_param {{ {settings} }}")


def scale(name, bottom):
    return layer(
        "Scale",
        name,
        bottom,
        f'scale_param {{ bias_term: true filler {{ type: "uniform" min: 0.5 max: 1.5 }} bias_filler {NOISE} }}',
    )


def loss(bottom, settings=""):
    return layer("SoftmaxWithLoss", "loss", f"{bottom} label", settings)


def seeded_examples(shape, classes, source="examples"):
    """Writes them as an LMDB too."""
    rng = np.random.default_rng(1)
    data, labels = rng.normal(size=shape).astype(np.float32), np.arange(shape[0]) % classes
    write_lmdb(Path(source), map(datum, data, labels))
    return data, labels


def complaints_in(errors):
    return [line for line in errors.splitlines() if "OpenCL lists no GPU" not in line]


class Project(Tool):
    def write(self, net, solver):
        Path("net.prototxt").write_text(net)
        Path("solver.prototxt").write_text(f'net: "net.prototxt" snapshot_prefix: "run" {solver}')

    def train(self, *arguments, **variables):
        done = self(*COMMAND, *arguments, **variables)
        assert not complaints_in(done.stderr), "a warning tells of a fallback"
        return done.stdout

    def assert_cannot_train(self, words, *arguments):
        (complaint,) = complaints_in(self(*COMMAND, *arguments, status=1).stderr)
        assert words in complaint

    def weights(self, iteration):
        return caffe_net.read_weights(Path(f"run_iter_{iteration}.caffemodel"))

    def files(self, iteration):
        return [Path(f"run_iter_{iteration}.{kind}").read_bytes() for kind in ("caffemodel", "solverstate")]

    def gradients(self, layers, batch):
        """The first batch's loss, the weights and their gradients. SGD's history holds those, times the rate."""
        rate = 2.0**-60
        self.write(
            data_layer("examples", batch) + layers, f'base_lr: {rate!r} lr_policy: "fixed" max_iter: 1 display: 1'
        )
        value = float(self.train().partition("loss ")[2].partition(",")[0])
        weights = self.weights(1)
        histories = iter(caffe_net.classes()["caffe.SolverState"].FromString(self.files(1)[1]).history)
        gradients = {
            name: [caffe_net.array_of(next(histories)) / rate for _ in blobs] for name, blobs in weights.items()
        }
        return value, weights, gradients
