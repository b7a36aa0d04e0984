#include "kernel_folder.hpp"

#include "api/stub_net.hpp"
#include "device/abilities.hpp"
#include "device/build_options.hpp"
#include "readers/opencv/network.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace tool {
namespace {

using namespace cv::ocl4dnn_ext;
using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

void writeText(const fs::path& file, const std::string& text) {
    std::ofstream stream(file, std::ios::binary);
    if (!(stream << text).flush())
        throw std::runtime_error("cannot write " + file.string() + ": " + std::strerror(errno));
}

} // namespace

std::vector<ForeseenStep> foreseeSteps(Engine& engine, cv::dnn::Net& net, const std::vector<Shape>& shapes) {
    if (const std::string reason = whyUnusable(net); !reason.empty())
        throw std::runtime_error("no part of the model would run on a device: " + reason);
    std::vector<Format> inputs;
    for (const Shape& shape : shapes)
        inputs.push_back({shape});
    std::vector<int> outputs = net.getUnconnectedOutLayers();
    std::sort(outputs.begin(), outputs.end());
    const std::unique_ptr<Reader> reader = modelOf(net);
    reader->limitTensors(engine.target().arenaLimit());
    return engine.foresee(reader->requestFor(inputs, outputs));
}

std::string fileStemOf(const ProgramSource& program) {
    return std::string(program.kernel) + "-" + program.key();
}

size_t writeKernelFolder(const fs::path& folder, Engine& engine, cv::dnn::Net& net, const std::vector<Shape>& inputs) {
    const std::vector<ForeseenStep> foreseen = foreseeSteps(engine, net, inputs);
    return writeKernelFolder(folder, engine.target(), engine.report().precision, foreseen);
}

size_t writeKernelFolder(const fs::path& folder, const Target& target, Precision precision,
                         const std::vector<ForeseenStep>& foreseen) {
    if (std::error_code error; !fs::create_directories(folder, error) && error)
        throw std::runtime_error("cannot make the folder " + folder.string() + ": " + error.message());

    Json programs = Json::object();
    const auto write = [&](const std::vector<ProgramSource>& sources) {
        Json names = Json::array();
        for (const ProgramSource& source : sources) {
            const std::string name = fileStemOf(source);
            names.push_back(name);
            if (programs.contains(name))
                continue;
            const std::string options = buildOptions(target.device.state(), source.defines);
            programs[name] = {{"kernel", source.kernel}, {"key", source.key()}, {"options", options}};
            writeText(folder / (name + ".cl"), source.text());
            writeText(folder / (name + ".options"), options + "\n");
        }
        return names;
    };

    const Json probes = write(probesBehind(target.traits));
    Json steps = Json::array();
    for (const ForeseenStep& step : foreseen)
        steps.push_back({{"layers", step.layers}, {"kernel", step.kernel}, {"programs", write(step.programs)}});
    const Json index{{"format_version", 1},
                     {"device", target.device.identity().name},
                     {"profile", target.device.identity().profile},
                     {"precision", precision == PRECISION_FP16 ? "FP16" : "FP32"},
                     {"largest_work_group", target.traits.largestGroup},
                     {"local_bytes", target.traits.localBytes},
                     {"subgroup_width", target.traits.subgroups.width},
                     {"programs", programs},
                     {"probes", probes},
                     {"steps", steps}};
    // Layer names need not be UTF-8.
    writeText(folder / "kernels.json", index.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    return programs.size();
}

} // namespace tool
