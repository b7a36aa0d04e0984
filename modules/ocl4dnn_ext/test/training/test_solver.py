"""What the solver's and the data layers' settings do, snapshots, and what bad input is told."""

import re
import signal
from pathlib import Path

import caffe_net
import cv2
import numpy as np
import pytest
from caffe_training import data_layer, datum, input_layer, layer, write_lmdb, write_mean
from float64_layers import loss_of, slopes_of, widened
from project import COMMAND, loss, product, scale, seeded_examples

SCORES = product("scores", "data", 3, learning="param { lr_mult: 1 } param { lr_mult: 2 decay_mult: 0 }") + loss(
    "scores"
)
LINEAR = data_layer("examples", 4) + SCORES
PLAIN = 'base_lr: 0.1 lr_policy: "fixed" max_iter: 2 '


def sgd(gradient, rate, history, _step):
    history[0] = 0.9 * history[0] + rate * gradient
    return history[0]


def nesterov(gradient, rate, history, step):
    return 0.9 * sgd(gradient, rate, history, step) + rate * gradient


def adagrad(gradient, rate, history, _step):
    history[0] += gradient**2
    return rate * gradient / (np.sqrt(history[0]) + 1e-8)


def rmsprop(gradient, rate, history, _step):
    history[0] += 0.01 * (gradient**2 - history[0])
    return rate * gradient / (np.sqrt(history[0]) + 1e-8)


def adam(gradient, rate, history, step):
    history[0] += 0.1 * (gradient - history[0])
    history[1] += 0.001 * (gradient**2 - history[1])
    return rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * history[0] / (np.sqrt(history[1]) + 1e-8)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (sgd, "momentum: 0.9"),
        (nesterov, 'type: "Nesterov" momentum: 0.9 clip_gradients: 0.5 regularization_type: "L1"'),
        (adagrad, 'type: "AdaGrad"'),
        (rmsprop, 'type: "RMSProp"'),
        (adam, 'type: "Adam" momentum: 0.9'),
    ],
)
def test_each_method_takes_its_steps(project, method, settings):
    data, labels = seeded_examples((6, 2, 2, 2), 3)
    for last in (0, 4):
        project.write(
            LINEAR, f'base_lr: 0.05 lr_policy: "exp" gamma: 0.8 weight_decay: 0.1 max_iter: {last} {settings}'
        )
        project.train()
    net, weights = caffe_net.parse("net.prototxt"), widened(project.weights(0))
    blobs = weights[b"scores"]
    histories = [np.zeros((2, *blob.shape)) for blob in blobs]
    for step in range(4):
        batch = np.arange(4 * step, 4 * step + 4) % len(data)
        gradients = [slopes_of(lambda at=batch: loss_of(net, weights, data[at], labels[at]), blob) for blob in blobs]
        if method is nesterov:
            length = np.sqrt(sum((gradient**2).sum() for gradient in gradients))
            gradients = [gradient * min(1, 0.5 / length) for gradient in gradients]
        gradients[0] += 0.1 * (np.sign(blobs[0]) if method is nesterov else blobs[0])
        for index in (0, 1):
            blobs[index] -= method(gradients[index], 0.05 * 0.8**step * (1 + index), histories[index], step + 1)
    for ours, right in zip(project.weights(4)[b"scores"], blobs, strict=True):
        np.testing.assert_allclose(ours, right, atol=2e-5)


@pytest.mark.parametrize(
    ("policy", "rates"),
    [
        ('"step" stepsize: 2 gamma: 0.5', [1, 1, 0.5, 0.5]),
        ('"multistep" stepvalue: [1, 3] gamma: 0.5', [1, 0.5, 0.5, 0.25]),
        ('"inv" gamma: 1 power: 2', [1, 1 / 4, 1 / 9, 1 / 16]),
        ('"poly" power: 2', [1, 9 / 16, 1 / 4, 1 / 16]),
        ('"sigmoid" stepsize: 1 gamma: -0.693147', [2 / 3, 1 / 2, 1 / 3, 1 / 5]),
    ],
)
def test_rate_policies(project, policy, rates):
    seeded_examples((6, 2, 2, 2), 3)
    project.write(LINEAR, f"base_lr: 1 max_iter: 4 display: 1 lr_policy: {policy}")
    assert list(map(float, re.findall(r"rate ([^,]+)", project.train()))) == pytest.approx(rates, rel=1e-5)


@pytest.mark.parametrize(
    ("filler", "mean", "deviation"),
    [
        ("value: 2", 2, 0),
        ('type: "gaussian" mean: 1 std: 3', 1, 3),
        ('type: "uniform" min: 1 max: 2', 1.5, 12**-0.5),
        ('type: "xavier"', 0, 8**-0.5),
        ('type: "msra" variance_norm: FAN_OUT', 0, (2 / 999) ** 0.5),
    ],
)
def test_fillers(project, filler, mean, deviation):
    seeded_examples((6, 2, 2, 2), 3)
    project.write(
        data_layer("examples", 4) + product("wide", "data", 999, filler=f"{{ {filler} }}") + loss("wide"),
        'base_lr: 1 lr_policy: "fixed" max_iter: 0',
    )
    project.train()
    matrix = project.weights(0)[b"wide"][0]
    assert (matrix.mean(), matrix.std()) == pytest.approx((mean, deviation), abs=0.04 * deviation)


def picture_layer(settings="", transform=""):
    source = f'image_data_param {{ source: "list.txt" root_folder: "my pictures/" batch_size: 4 {settings} }}'
    return layer("ImageData", "data", "", f'top: "label" {source} transform_param {{ {transform} }}')


def write_pictures(count=7):
    pictures = np.random.default_rng(1).integers(0, 256, (count, 4, 5, 3), np.uint8)
    Path("my pictures").mkdir()
    for number, picture in enumerate(pictures):
        cv2.imwrite(f"my pictures/café {number}.png", picture)
    Path("list.txt").write_text("".join(f"café {number}.png {number % 3}\n" for number in range(count)))
    return pictures.transpose(0, 3, 1, 2)


def batches_seen(project, source, count):
    """With this loss, a step of SGD at the rate 1 takes the batch from the layer's weights."""
    weighted = layer("Scale", "seen", "data", "loss_weight: 1 scale_param { axis: 0 num_axes: -1 filler { value: 0 } }")
    project.write(source + weighted, f'base_lr: 1 lr_policy: "fixed" max_iter: {count} snapshot: 1')
    project.train()
    sums = [project.weights(step + 1)[b"seen"][0] for step in range(count)]
    return np.concatenate(-np.diff(sums, axis=0, prepend=0))


@pytest.mark.parametrize("encoded", [False, True])
def test_an_lmdb_with_a_mean_file_a_crop_and_a_mirror(project, encoded):
    pictures = write_pictures()
    as_stored = [
        caffe_net.classes()["caffe.Datum"](data=file.read_bytes(), encoded=True).SerializeToString()
        for file in sorted(Path("my pictures").iterdir())
    ]
    write_lmdb(Path("examples"), as_stored if encoded else (datum(picture, 0) for picture in pictures))
    mean = np.arange(60.0).reshape(3, 4, 5)
    write_mean(Path("mean.binaryproto"), mean)
    source = data_layer("examples", 4, 'mean_file: "mean.binaryproto" crop_size: 3 mirror: true scale: 0.5')
    views = set()
    for number, seen in enumerate(batches_seen(project, source, 30)):
        whole = (pictures[number % 7] - mean) / 2
        (view,) = [
            (y, x, way)
            for y in range(2)
            for x in range(3)
            for way in (1, -1)
            if np.array_equal(whole[:, y : y + 3, x : x + 3][..., ::way], seen)
        ]
        views.add(view)
    assert len(views) == 12


def test_a_list_is_shuffled_anew_for_each_pass(project):
    pictures = write_pictures() - np.array([1, 2, 3])[:, None, None]
    seen = batches_seen(project, picture_layer("shuffle: true", "mean_value: [1, 2, 3]"), 7)
    passes = np.array([(pictures == each).all((1, 2, 3)).argmax() for each in seen]).reshape(4, 7)
    assert (np.sort(passes) == np.arange(7)).all()
    assert len(np.unique(passes, axis=0)) == 4


def test_files_as_people_save_them(project):
    write_pictures()
    project.write(picture_layer(transform="scale: 0.004") + SCORES, PLAIN)
    project.train()
    clean = project.files(2)
    for file in map(Path, ("list.txt", "net.prototxt", "solver.prototxt")):
        file.write_text(
            file.read_text().replace(".png ", ".png\t").replace("\n", " \r\n\r\n").rstrip(), "utf-8-sig", newline=""
        )
    project.train()
    assert project.files(2) == clean
    Path("list.txt").write_text("café 0.png 0\n", "utf-16")
    project.assert_cannot_train("UTF-16")


NOISY = (
    picture_layer("shuffle: true", "crop_size: 3 mirror: true scale: 0.004")
    + layer("BatchNorm", "normal", "data")
    + scale("scaled", "normal")
    + layer("Dropout", "dropped", "scaled")
    + product("scores", "dropped", 3)
    + loss("scores")
)
ADAM = 'type: "Adam" momentum: 0.9 base_lr: 0.01 lr_policy: "inv" gamma: 0.1 power: 1 display: 1 '


def test_ctrl_c_writes_a_snapshot_and_the_resumed_run_ends_with_the_same_bits(project):
    write_pictures()
    project.write(NOISY, ADAM + "max_iter: 100000000")
    process = project.start(*COMMAND)
    next(line for line in process.stdout if line.startswith("Iteration 5 "))
    process.send_signal(signal.SIGINT)
    snapshot, done = re.search(
        r"Resume with --snapshot (run_iter_(\d+).solverstate)", project.finish(process, 130).stdout
    ).groups()
    assert sorted(file.name for file in Path().glob("*run*")) == [f"run_iter_{done}.caffemodel", snapshot]

    last = int(done) + 9
    project.write(NOISY, ADAM + f"max_iter: {last}")
    assert "Iteration 0 " not in project.train("--snapshot", snapshot)
    resumed = project.files(last)
    project.train()
    assert project.files(last) == resumed


def test_another_seed_gives_other_weights(project):
    seeded_examples((6, 2, 2, 2), 3)
    results = []
    for seed in (1, 2, 1):
        project.write(LINEAR, PLAIN + f"random_seed: {seed}")
        project.train()
        results.append(project.files(2))
    assert results[0] == results[2] != results[1]


def test_stock_opencv_gives_the_tests_loss_with_the_running_statistics(project):
    data, labels = seeded_examples((4, 3, 3, 3), 3)
    body = NOISY.partition("\n")[2].rpartition("layer")[0]
    project.write(
        data_layer("examples", 4) + body + loss("scores"), ADAM + "max_iter: 20 test_iter: 1 test_interval: 20"
    )
    reported = float(re.search(r"Test at iteration 20: loss (\S+)", project.train())[1])
    Path("deploy.prototxt").write_text(input_layer(*data.shape) + body + layer("Softmax", "chances", "scores"))
    net = cv2.dnn.readNet("run_iter_20.caffemodel", "deploy.prototxt")
    net.setInput(data)
    assert reported == pytest.approx(-np.log(net.forward()[np.arange(4), labels]).mean(), rel=1e-4)
    mean, variance, count = project.weights(20)[b"normal"]
    np.testing.assert_allclose(
        [mean / count, variance / count], [data.mean((0, 2, 3)), data.var((0, 2, 3), ddof=1)], atol=1e-5
    )


def test_fine_tuning_keeps_a_frozen_layer_and_starts_a_renamed_one_afresh(project):
    seeded_examples((6, 2, 2, 2), 3)
    project.write(LINEAR, PLAIN)
    project.train()
    Path("run_iter_2.caffemodel").rename("first.caffemodel")
    frozen = data_layer("examples", 4) + product("scores", "data", 3, learning="param { lr_mult: 0 } " * 2)
    project.write(frozen + product("new", "scores", 3) + loss("new"), PLAIN + "weight_decay: 0.1")
    assert "no weights for the layer 'new'" in project.train("--weights", "first.caffemodel")
    np.testing.assert_equal(project.weights(2)[b"scores"], caffe_net.read_weights(Path("first.caffemodel"))[b"scores"])
    project.write(LINEAR.replace("num_output: 3", "num_output: 4"), PLAIN)
    project.assert_cannot_train("Rename the layer", "--weights", "first.caffemodel")


@pytest.mark.parametrize(
    ("net", "solver", "words"),
    [
        (LINEAR, PLAIN + "warm_up: 5", "'warm_up'"),
        (LINEAR, PLAIN + "iter_size: 2", "iter_size"),
        (LINEAR, PLAIN + 'type: "AdaDelta"', "'AdaDelta'"),
        (LINEAR, PLAIN.replace("fixed", "cosine"), "'cosine'"),
        (LINEAR, PLAIN + "snapshot_format: HDF5", "HDF5"),
        (LINEAR, PLAIN + "display {", "line 1"),
        (LINEAR, 'base_lr: 1e38 lr_policy: "fixed" max_iter: 50', "Lower base_lr"),
        (LINEAR.replace("SoftmaxWithLoss", "HingeLoss"), PLAIN, "'HingeLoss'"),
        (LINEAR.replace("gaussian", "orthogonal"), PLAIN, "'orthogonal'"),
        (LINEAR.replace("LMDB", "LEVELDB"), PLAIN, "LevelDB"),
        (LINEAR.replace('"examples"', '"nowhere"'), PLAIN, "'nowhere'"),
        (LINEAR.replace("num_output: 3", "num_output: 2"), PLAIN, "record 3 of 'examples' has the label 2"),
        (LINEAR.rpartition("layer")[0], PLAIN, "no loss layer"),
        (data_layer("examples", 4, "crop_size: 3") + SCORES, PLAIN, "crop_size"),
        (data_layer("examples", 4, "rotate: 3") + SCORES, PLAIN, "'rotate'"),
        (input_layer(1, 2) + SCORES, PLAIN, "Data or ImageData"),
    ],
    ids=lambda text: text if len(text) < 30 else "",
)
def test_one_line_names_what_is_wrong(project, net, solver, words):
    seeded_examples((6, 2, 2, 2), 3)
    project.write(net, solver)
    project.assert_cannot_train(words)
    assert not list(Path().glob("*run*"))


def test_an_unreadable_picture_is_named_and_loses_no_step(project):
    write_pictures()
    project.write(picture_layer(transform="scale: 0.004") + SCORES, PLAIN)
    project.train()
    unbroken = project.files(2)
    picture = Path("my pictures/café 5.png")
    good = picture.read_bytes()
    picture.write_text("not a picture")
    project.assert_cannot_train(
        "café 5.png' (line 6 of 'list.txt') as a picture. Resume with --snapshot run_iter_1.solverstate"
    )
    picture.write_bytes(good)
    project.train("--snapshot", "run_iter_1.solverstate")
    assert project.files(2) == unbroken


def test_damaged_files_are_refused(project):
    seeded_examples((600, 2, 2, 2), 3)
    project.write(LINEAR, PLAIN)
    project.train()
    project.assert_cannot_train("goes with --weights", "--snapshot", "run_iter_2.caffemodel")
    for file, words in (("run_iter_2.solverstate", "damaged"), ("examples/data.mdb", "truncated")):
        whole = Path(file).read_bytes()
        Path(file).write_bytes(whole[: len(whole) // 2])
        project.assert_cannot_train(words, "--snapshot", "run_iter_2.solverstate")
