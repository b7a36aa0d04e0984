// The command line. CLI11 is slow to compile, so this file alone includes it.
#include "command_line.hpp"

#include "commands.hpp"
#include "support/scale.hpp"
#include "text.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace tool {
namespace {

// Keeps the arguments alive until the chosen command has run.
class CommandLine {
public:
    CommandLine() {
        app_.require_subcommand(0, 1);
        app_.set_version_flag("--version", OCL4DNN_VERSION);
        app_.footer("Example:\n  ocl4dnn profile MobileNetSSD_deploy.caffemodel MobileNetSSD_deploy.prototxt");
        addDeviceCommands();
        addProfile();
        addTune();
        addVerify();
        addKernels();
        addBundle();
        addCacheCommands();
        addRun();
        addTrain();
    }

    int run(int argc, char** argv) {
        // CLI11 would interpret some of a program's arguments, such as `[a,b]` and `++`.
        if (argc > 1 && argv[1] == std::string("run")) {
            char** const dashes = std::find(argv, argv + argc, std::string("--"));
            program_.assign(std::min(dashes + 1, argv + argc), argv + argc);
            argc = static_cast<int>(dashes - argv);
        }
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& help) {
            return app_.exit(help);
        } catch (const CLI::ParseError& error) {
            std::cerr << "ocl4dnn: " << oneLine(error.what()) << " (see --help)\n";
            return usageError;
        }
        if (!chosen_) {
            std::cerr << app_.help();
            return usageError;
        }
        return chosen_();
    }

private:
    static constexpr int usageError = 2;

    CLI::App& addCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                         const std::string& example, std::function<int()> action) {
        return *parent.add_subcommand(name, summary)
                    ->footer("Example:\n  ocl4dnn " + example)
                    ->callback([this, action = std::move(action)] { chosen_ = action; });
    }

    void addDeviceOptions(CLI::App& command) {
        command.add_option("--device", model_.device, "As `ocl4dnn devices` names it, such as NVIDIA:GPU:0");
        command.add_flag("--fp16", model_.fp16, "Store tensors in half precision");
        command.add_flag("--no_subgroups", model_.noSubgroups, "Use the plain OpenCL C 1.2 kernels alone");
    }

    void addModelOptions(CLI::App& command) {
        command.add_option("MODEL", model_.model, "The weights, in any format that cv::dnn::readNet takes")->required();
        command.add_option("CONFIG", model_.config, "The description of the network, where the format has one");
        command
            .add_option("--shape", model_.shapes,
                        "Such as 1x3x300x300, or NAME=1x3x300x300 once for each of several inputs. The default is "
                        "what a Caffe model with one input declares")
            ->allow_extra_args(false);
        addDeviceOptions(command);
        command.add_flag("--strict", model_.strict, "Fail rather than run any layer on the CPU");
    }

    void addDeviceCommands() {
        addCommand(app_, "devices", "List the OpenCL devices, and how fast each is", "devices",
                   [] { return devices(true); });
        CLI::App& command =
            addCommand(app_, "doctor", "Find faults in the OpenCL installation, and check the kernels",
                       "doctor --device NVIDIA:GPU:0 --full > report.txt", [this] { return doctor(model_, full_); });
        addDeviceOptions(command);
        command.add_flag("--full", full_, "Check every kernel and both SSDs in both precisions, for a bug report")
            ->excludes("--fp16");
    }

    void addProfile() {
        CLI::App& command =
            addCommand(app_, "profile", "Show each step's kernel, device time and fallbacks",
                       "profile net.onnx --shape 1x3x224x224 --json", [this] { return profile(model_, json_); });
        addModelOptions(command);
        command.add_flag("--json", json_, "Print JSON rather than a table");
    }

    void addTune() {
        CLI::App& command = addCommand(app_, "tune", "Search for faster kernels. Ctrl-C keeps what was found",
                                       "tune ssd.caffemodel ssd.prototxt --shape 1x3x300x300 --budget 300",
                                       [this] { return tune(model_, budgetSeconds_); });
        addModelOptions(command);
        command.add_option("--budget", budgetSeconds_,
                           "Seconds to search for. By default, what lets the whole command end within 2 minutes");
    }

    void addVerify() {
        CLI::App& command = addCommand(app_, "verify", "Compare with the CPU, and name the first layer that departs",
                                       "verify ssd.caffemodel ssd.prototxt --frames *.jpg --mean 127.5 --scale 1/127.5",
                                       [this] { return verify(model_, frames_); });
        addModelOptions(command);
        CLI::Option* files = command.add_option("--frames", frames_.files, "Images to use in place of seeded input");
        command.add_option("--mean", frames_.mean, "Subtracted from each pixel: one value, or three as 104,117,123")
            ->delimiter(',')
            ->needs(files);
        const auto setScale = [this](const std::string& text) {
            const std::optional<double> scale = support::scaleIn(text);
            if (!scale)
                throw CLI::ValidationError(std::string("--scale takes ") + support::scaleForm + ", not '" + text + "'");
            frames_.scale = *scale;
        };
        command
            .add_option_function<std::string>("--scale", setScale, "Multiplies each pixel after that, as 1/255 does")
            ->needs(files);
        command.add_flag("--rgb", frames_.rgb, "The network takes RGB rather than BGR")->needs(files);
    }

    void addKernels() {
        CLI::App& command =
            addCommand(app_, "kernels", "Write the sources and options of the programs that a model needs",
                       "kernels ssd.caffemodel ssd.prototxt --shape 1x3x300x300 --profile gfx803 --out kernels",
                       [this] { return kernels(model_, profile_, file_); });
        addModelOptions(command);
        command.add_option("--profile", profile_, "For a card that need not be here: " + joined(profileNames(), ", "))
            ->excludes("--device");
        command.add_option("--out", file_, "The folder to write to")->required();
    }

    void addBundle() {
        CLI::App& command = addCommand(app_, "bundle", "Store a model's built kernels, to run it without a compiler",
                                       "bundle net.caffemodel net.prototxt --shape 1x3x227x227 --out net.bundle",
                                       [this] { return bundle(model_, file_, binariesFolder_); });
        addModelOptions(command);
        command.add_option("--out", file_, "The bundle. One that exists is added to")->required();
        command.add_option(
            "--binaries", binariesFolder_,
            "A folder that `ocl4dnn kernels` wrote, with an offline compiler's NAME.bin for each NAME.cl");
    }

    void addCacheCommands() {
        CLI::App& cache =
            *app_.add_subcommand("cache",
                                 "Manage the cache in OPENCV_OCL4DNN_CONFIG_PATH or the user's cache directory")
                 ->footer("Example:\n  ocl4dnn cache list")
                 ->require_subcommand(1);
        addCommand(cache, "list", "Show the tuning, the barred kernels and any unusable files", "cache list",
                   cacheList);
        addCommand(cache, "clear", "Remove the tuning, the self-check's verdicts and the built programs",
                   "cache clear --keep_tuning", [this] { return cacheClear(keepTuning_); })
            .add_flag("--keep_tuning", keepTuning_, "Remove only what the next run makes again");
        addCommand(cache, "export", "Write the tuning as one text file", "cache export tuning.txt", [this] {
            return cacheExport(file_);
        }).add_option("FILE", file_, "The default is standard output");
        addCommand(cache, "import", "Add exported tuning, replacing that for the same device and operation",
                   "cache import tuning.txt", [this] { return cacheImport(file_); })
            .add_option("FILE", file_, "What `ocl4dnn cache export` wrote")
            ->required();
    }

    void addRun() {
        CLI::App& command = addCommand(app_, "run", "Run an unchanged program with its OpenCL Nets on this engine",
                                       "run -- python3 detect.py --target opencl",
                                       [this] { return runProgram(program_, model_.strict); });
        command.add_flag("--strict", model_.strict, "Make forward throw rather than run any layer on the CPU");
        command.footer("The program and its arguments follow `--`.\n\n" + command.get_footer());
    }

    void addTrain() {
        CLI::App& command = addCommand(app_, "train", "Train a Caffe network. Ctrl-C writes a snapshot",
                                       "train --solver=solver.prototxt", [this] { return train(model_, training_); });
        command.add_option("--solver", training_.solver, "Caffe's solver file")->required();
        CLI::Option* weights = command.add_option("--weights", training_.weights, "A .caffemodel to start from");
        command.add_option("--snapshot", training_.snapshot, "A .solverstate to resume from")->excludes(weights);
        command
            .add_option("--tune", training_.tuningSeconds, "Seconds to search for faster kernels first, for each phase")
            ->check(CLI::NonNegativeNumber);
        addDeviceOptions(command);
        command.remove_option(command.get_option("--fp16"));
    }

    CLI::App app_{"Checks, profiles, tunes and trains neural networks on OpenCL devices.", "ocl4dnn"};
    std::function<int()> chosen_;
    ModelArguments model_;
    FrameArguments frames_;
    TrainingArguments training_;
    std::optional<double> budgetSeconds_;
    std::optional<std::string> profile_;
    bool json_ = false;
    bool full_ = false;
    bool keepTuning_ = false;
    std::string file_;
    std::string binariesFolder_;
    std::vector<std::string> program_;
};

} // namespace
} // namespace tool

int ocl4dnnMain(int argc, char** argv) {
    try {
        const int status = tool::CommandLine().run(argc, argv);
        if (!std::cout.flush())
            throw std::runtime_error("cannot write to standard output");
        return status;
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn: " << tool::messageOf(error) << '\n';
        return 1;
    }
}
