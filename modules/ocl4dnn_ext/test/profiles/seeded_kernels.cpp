// `ocl4dnn kernels` for the networks that support/ builds in code, on every profile and in both precisions.
#include "kernel_folder.hpp"

#include "device/profiles.hpp"
#include "support/recurrent_networks.hpp"
#include "support/seeded_networks.hpp"

#include <iostream>

namespace cv::ocl4dnn_ext {
namespace {

void writeFolders(const std::filesystem::path& root, const std::string& name, const support::NetBuilder& builder,
                  const Shape& input) {
    dnn::Net net = builder.build();
    for (const Profile& profile : profiles()) {
        for (const Precision precision : {PRECISION_FP32, PRECISION_FP16}) {
            Options options;
            options.precision = precision;
            options.strict = true;
            Engine engine(options, absentDevice(profile));
            const std::string folder = name + (precision == PRECISION_FP16 ? "-fp16" : "-fp32");
            tool::writeKernelFolder(root / profile.name / folder, engine, net, {input});
        }
    }
}

} // namespace
} // namespace cv::ocl4dnn_ext

int main(int count, char** arguments) {
    using cv::ocl4dnn_ext::writeFolders;
    if (count != 2) {
        std::cerr << "usage: ocl4dnn_seeded_kernels FOLDER\nWrites FOLDER/PROFILE/NETWORK-PRECISION.\n";
        return 2;
    }
    try {
        writeFolders(arguments[1], "mobilenet", support::mobileNetSsd(), {1, 3, 300, 300});
        writeFolders(arguments[1], "vgg", support::vggSsd300(), {1, 3, 300, 300});
        writeFolders(arguments[1], "squeezenet", support::squeezeNet(), {1, 3, 227, 227});
        writeFolders(arguments[1], "recurrent", support::textRecognizer(1), {1, 1, 32, 100});
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_seeded_kernels: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
