"""Each Model class on a small network with no weights, and the methods of a Net that read or change its layers."""

import json

import cv2
import numpy as np


def net_of(*layers):
    text = 'input: "data" input_shape { dim: 1 dim: 3 dim: 32 dim: 64 }'
    for name, kind, bottom, rest in layers:
        text += f'\nlayer {{ name: "{name}" type: "{kind}" bottom: "{bottom}" top: "{name}" {rest} }}'
    return cv2.dnn.readNetFromCaffe(np.frombuffer(text.encode(), np.uint8))


def pool(side):
    return "cells", "Pooling", "data", f"pooling_param {{ pool: AVE kernel_size: {side} stride: {side} }}"


def convolution(net, weights):
    net.getLayer(net.getLayerId("mix")).blobs = [np.array(weights, np.float32).reshape(-1, 3, 1, 1)]
    return net


def mix(bottom, outputs):
    return "mix", "Convolution", bottom, f"convolution_param {{ num_output: {outputs} kernel_size: 1 bias_term: 0 }}"


def ready(model):
    model.setInputParams(scale=1 / 255, size=(64, 32), mean=(1, 2, 3), swapRB=True)
    return model


frame = np.random.default_rng(0).integers(0, 40, (32, 64, 3), np.uint8)
frame[8:20, 12:44] += np.array([90, 150, 210], np.uint8)
frame[24:, 48:, 0] += 100
results = {}

results["predict"] = ready(cv2.dnn.Model(net_of(pool(8)))).predict(frame)
results["classify"] = ready(cv2.dnn_ClassificationModel(net_of(pool(8)))).classify(frame)
results["segment"] = ready(cv2.dnn.SegmentationModel(net_of(pool(4)))).segment(frame)
results["estimate"] = ready(cv2.dnn_KeypointsModel(net_of(pool(4)))).estimate(frame, 0.1)

steps = "steps", "Reshape", "cells", "reshape_param { shape { dim: [-1, 1, 4] } }"
reader = ready(cv2.dnn.TextRecognitionModel(net_of(pool(8), steps)))
reader.setDecodeType("CTC-greedy").setVocabulary(["a", "b", "c"])
results["recognize"] = reader.recognize(frame), reader.recognize(frame[4:, 30:60])

plane = "plane", "Reshape", "mix", "reshape_param { shape { dim: [32, 64] } }"
finder = ready(cv2.dnn_TextDetectionModel_DB(convolution(net_of(mix("data", 1), plane), [1, 0, 0])))
finder.setBinaryThreshold(0.5).setPolygonThreshold(0.5).setUnclipRatio(1.5).setMaxCandidates(10)
# OpenCV 4.6 gives each a confidence of 1, and later releases the mean of its pixels.
found = finder.detect(frame), finder.detectTextRectangles(frame)
results["text"] = [(shapes, [0.5 < float(each) <= 1 for each in sure]) for shapes, sure in found]
results["unclip"] = finder.getUnclipRatio()

net = convolution(net_of(pool(16), mix("cells", 2)), [1, 2, 3, 4, 5, 6])
net.setInput(cv2.dnn.blobFromImage(frame, 1 / 255))
net.setParam("mix", 0, net.getParam("mix") * 2)
results["setParam"] = net.forward("mix")
results["layers"] = net.getLayerNames(), net.getLayersCount("Pooling"), net.getLayerId("absent"), net.empty()
print(json.dumps(results, default=lambda array: array.tolist()))
