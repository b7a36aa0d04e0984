#include "layer_records.hpp"

#include "common/error.hpp"
#include "importers.hpp"
#include "public_fields.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

using dnn::LayerFactory;

// A constructor is a bare function, and is not told which type it was registered for. So each type needs its own.
constexpr size_t mostTypes = 128;

struct Record {
    dnn::LayerParams parameters;
    std::vector<PublicField> fields;
};

class Records {
public:
    // Never destroyed, since a program may make layers while it exits.
    static Records& instance() {
        static Records& records = *new Records;
        return records;
    }

    void add(const Ptr<dnn::Layer>& layer, dnn::LayerParams parameters) {
        const std::lock_guard lock(mutex_);
        if (records_.size() >= 2 * sizeAfterSweep_) {
            for (auto record = records_.begin(); record != records_.end();)
                record = record->first.expired() ? records_.erase(record) : std::next(record);
            sizeAfterSweep_ = std::max<size_t>(records_.size(), 64);
        }
        records_.emplace(layer, Record{std::move(parameters), publicFieldsOf(*layer)});
    }

    std::optional<Record> find(const Ptr<dnn::Layer>& layer) {
        const std::lock_guard lock(mutex_);
        const auto record = records_.find(layer);
        return record == records_.end() ? std::nullopt : std::optional(record->second);
    }

private:
    std::mutex mutex_;
    std::map<std::weak_ptr<dnn::Layer>, Record, std::owner_less<std::weak_ptr<dnn::Layer>>> records_;
    size_t sizeAfterSweep_ = 64;
};

// The factory holds its recursive mutex while it calls a constructor, so no other thread sees us step aside.
class SteppingAside {
public:
    SteppingAside(const char* type, LayerFactory::Constructor recorder) : type_(type), recorder_(recorder) {
        LayerFactory::unregisterLayer(type_);
    }
    SteppingAside(const SteppingAside&) = delete;
    SteppingAside& operator=(const SteppingAside&) = delete;
    ~SteppingAside() { LayerFactory::registerLayer(type_, recorder_); }

private:
    const char* type_;
    LayerFactory::Constructor recorder_;
};

// The factory hands these on by reference, and has no other way to tell a constructor anything.
thread_local const dnn::LayerParams* unrecorded = nullptr;

Ptr<dnn::Layer> createAndRecord(const char* type, LayerFactory::Constructor recorder, dnn::LayerParams& parameters) {
    const SteppingAside aside(type, recorder);
    if (&parameters == unrecorded)
        return LayerFactory::createLayerInstance(type, parameters);
    dnn::LayerParams record = parameters;
    record.blobs.clear();
    record.type = type;
    // Fusing a BatchNorm into a Deconvolution scales its bias in place.
    if (record.type == "Deconvolution" && parameters.blobs.size() > 1)
        record.blobs = {parameters.blobs[1], parameters.blobs[1].clone()};
    Ptr<dnn::Layer> layer = LayerFactory::createLayerInstance(type, parameters);
    if (layer && isOpenCvs(*layer))
        Records::instance().add(layer, std::move(record));
    return layer;
}

template <size_t Index>
Ptr<dnn::Layer> recorder(dnn::LayerParams& parameters) {
    return createAndRecord(std::next(importers().begin(), Index)->first.c_str(), recorder<Index>, parameters);
}

template <size_t... Indices>
bool registerRecorders(std::index_sequence<Indices...> /*indices*/) {
    const std::array<LayerFactory::Constructor, mostTypes> recorders{recorder<Indices>...};
    size_t index = 0;
    for (const auto& [type, importer] : importers())
        if (const LayerFactory::Constructor own = recorders.at(index++); LayerFactory::isLayerRegistered(type))
            LayerFactory::registerLayer(type, own);
    return true;
}

// Importers make layers while they parse, long before accelerate() is called.
[[maybe_unused]] const bool isRecording = registerRecorders(std::make_index_sequence<mostTypes>());

} // namespace

bool isOpenCvs(const dnn::Layer& layer) {
    const std::string name = typeid(layer).name();
    return name.rfind("N2cv3dnn", 0) == 0 || name.rfind("class cv::dnn::", 0) == 0;
}

std::optional<dnn::LayerParams> recordedParameters(const Ptr<dnn::Layer>& layer) {
    // OpenCV leaves it to programs to register its RNN, under any name, and it has no parameters.
    if (layer->type == "RNN" && isOpenCvs(*layer)) {
        dnn::LayerParams none;
        none.type = layer->type;
        return none;
    }
    const std::optional<Record> record = Records::instance().find(layer);
    return record ? std::optional(record->parameters) : std::nullopt;
}

Ptr<dnn::Layer> unrecordedLayer(const std::string& type, dnn::LayerParams parameters) {
    struct Marking {
        explicit Marking(const dnn::LayerParams& marked) { unrecorded = &marked; }
        Marking(const Marking&) = delete;
        Marking& operator=(const Marking&) = delete;
        ~Marking() { unrecorded = nullptr; }
    };
    const Marking marking(parameters);
    return LayerFactory::createLayerInstance(type, parameters);
}

void requireUneditedFields(const Ptr<dnn::Layer>& layer, const std::string& name, bool wasSetUp) {
    const std::optional<Record> record = Records::instance().find(layer);
    const std::vector<PublicField> fields = record ? publicFieldsOf(*layer) : std::vector<PublicField>();
    for (size_t index = 0; index < fields.size(); ++index) {
        const PublicField& made = record.value().fields[index];
        if (fields[index].value != made.value && !(wasSetUp && (made.changesInSetUp || fields[index].changesInSetUp)))
            fail("the field " + std::string(fields[index].name) + " of layer '" + name +
                 "' was changed after the layer was made. Give the value in the model or in its LayerParams");
    }
}

void undoFusion(const dnn::LayerParams& record, std::vector<Mat>& blobs) {
    if (!record.blobs.empty() && blobs.size() > 1 && blobs[1].data == record.blobs[0].data)
        blobs[1] = record.blobs[1];
}

bool isRecordedType(const std::string& type) {
    return importers().count(type) != 0;
}

} // namespace cv::ocl4dnn_ext
