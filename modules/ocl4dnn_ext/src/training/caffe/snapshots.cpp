#include "snapshots.hpp"

#include "common/error.hpp"
#include "readers/caffe/caffe_weights.hpp"
#include "store/stored_file.hpp"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>

namespace cv::ocl4dnn_ext::training {
namespace {

// Written by the numbers that caffe.proto gives its fields.
using Fields = google::protobuf::UnknownFieldSet;

// Empties them. The protobuf inside OpenCV writes fields only as a part of some message.
std::string bytesOf(Fields& fields) {
    google::protobuf::FileDescriptorSet carrier;
    carrier.mutable_unknown_fields()->Swap(&fields);
    std::string bytes;
    require(carrier.SerializeToString(&bytes), "the snapshot passes protobuf's 2 GiB");
    return bytes;
}

std::string blobBytes(const Shape& shape, const Mat& values) {
    Fields sizes;
    for (const int size : shape)
        sizes.AddVarint(1, size);
    Fields blob;
    blob.AddLengthDelimited(5, std::string(values.ptr<char>(), values.total() * sizeof(float)));
    blob.AddLengthDelimited(7, bytesOf(sizes));
    return bytesOf(blob);
}

void write(const std::string& file, std::string_view bytes) {
    if (const std::error_code error = writeAtomically(pathOf(file), bytes))
        fail("cannot write '" + file + "': " + error.message());
}

// Older files give every blob four axes.
void requireShape(const Mat& blob, Shape shape, const std::string& subject, const std::string& remedy) {
    Shape stored(blob.size.p, blob.size.p + blob.dims);
    const std::string complaint =
        subject + " has " + toText(stored) + " values where the network has " + toText(shape) + ". " + remedy;
    for (Shape* each : {&stored, &shape})
        each->erase(std::remove(each->begin(), each->end(), 1), each->end());
    require(stored == shape, complaint);
}

} // namespace

std::vector<std::string> loadWeights(const std::string& file, const Parameters& parameters, std::vector<float>& state) {
    const caffe::StoredWeights stored = caffe::readWeights(LoadedFile(file).view());
    std::vector<std::string> lacking;
    for (const Parameters::Owner& owner : parameters.owners()) {
        const auto found = stored.find(owner.layer);
        if (found == stored.end()) {
            lacking.push_back(owner.layer);
            continue;
        }
        const std::vector<Mat>& blobs = found->second.front();
        const std::string subject = "layer '" + owner.layer + "' in '" + file + "'";
        const std::string remedy = "Rename the layer to start it afresh";
        require(blobs.size() == owner.blobs.size(),
                format("%s has %zu blobs where the network has %zu. %s", subject.c_str(), blobs.size(),
                       owner.blobs.size(), remedy.c_str()));
        for (size_t index = 0; index < blobs.size(); ++index) {
            const Parameter& parameter = parameters.all()[owner.blobs[index]];
            requireShape(blobs[index], parameter.shape, subject, remedy);
            parameter.store(blobs[index], state.data());
        }
    }
    require(lacking.size() < parameters.owners().size(), "'" + file + "' has no weights for any layer of the network");
    return lacking;
}

Snapshot readSnapshot(const std::string& file, const Parameters& parameters) {
    const LoadedFile loaded(file);
    const ModelFile view = loaded.view();
    const std::optional<Message> message = Message::fromBytes("caffe.SolverState", view.bytes);
    if (!message || !message->has("learned_net") || !message->has("iter") || message->number("iter") < 0)
        fail(view.name + " is damaged, or is no .solverstate. A .caffemodel goes with --weights");
    const std::vector<Parameter>& all = parameters.all();
    const std::string remedy = "It is truncated, or belongs to another network or type of solver";
    require(message->count("history") == static_cast<int>(all.size()) * parameters.histories(),
            view.name + " has the wrong number of histories. " + remedy);

    Snapshot snapshot{integerIn(*message, "iter"), std::vector<float>(parameters.stateCount())};
    const std::string model =
        (view.path.parent_path() / pathOf(std::string(message->text("learned_net"))).filename()).string();
    if (const std::vector<std::string> lacking = loadWeights(model, parameters, snapshot.state); !lacking.empty())
        fail("'" + model + "' has no weights for the layer '" + lacking[0] + "'. " + remedy);
    for (int index = 0; index < message->count("history"); ++index) {
        const Parameter& parameter = all[index % all.size()];
        const Mat history = caffe::matOf(message->child("history", index), view.name);
        requireShape(history, parameter.shape, "a history in " + view.name, remedy);
        if (parameter.isLearnt())
            parameter.store(history, &snapshot.state[(1 + index / all.size()) * parameters.learntCount()]);
    }
    return snapshot;
}

void writeSnapshot(const std::string& stem, const Snapshot& snapshot, int rateSteps, const Parameters& parameters) {
    Fields net;
    for (const Parameters::Owner& owner : parameters.owners()) {
        Fields layer;
        layer.AddLengthDelimited(1, owner.layer);
        layer.AddLengthDelimited(2, owner.type);
        for (const size_t place : owner.blobs)
            layer.AddLengthDelimited(
                7, blobBytes(parameters.all()[place].shape, parameters.all()[place].load(snapshot.state.data())));
        net.AddLengthDelimited(100, bytesOf(layer));
    }
    write(stem + ".caffemodel", bytesOf(net));

    Fields solver;
    solver.AddVarint(1, snapshot.iteration);
    solver.AddLengthDelimited(2, stem + ".caffemodel");
    for (int part = 1; part <= parameters.histories(); ++part)
        for (const Parameter& parameter : parameters.all())
            solver.AddLengthDelimited(
                3, blobBytes(parameter.shape, parameter.isLearnt() ? parameter.load(snapshot.state.data() +
                                                                                    part * parameters.learntCount())
                                                                   : Mat(parameter.shape, CV_32F, Scalar(0))));
    solver.AddVarint(4, rateSteps);
    write(stem + ".solverstate", bytesOf(solver));
}

void requireWritable(const std::string& stem) {
    const std::filesystem::path trial = temporaryBeside(pathOf(stem));
    if (const std::error_code error = writeAtomically(trial, {}))
        fail("cannot write snapshots as '" + stem + "': " + error.message());
    std::filesystem::remove(trial);
}

} // namespace cv::ocl4dnn_ext::training
