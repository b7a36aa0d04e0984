// Checks and times many configurations on each job of some benchmark rows. The cost model is fitted to its output.
#include "perf/schedules.hpp"

#include "compiler/fused_pairs.hpp"
#include "device/device_choice.hpp"
#include "ops/registration.hpp"
#include "store/cache_folder.hpp"
#include "tuning/test_bench.hpp"

#include <iostream>
#include <regex>

namespace cv::ocl4dnn_ext {
namespace {

constexpr const char* usage = R"(usage: ocl4dnn_kernel_sweep ROWS BREADTH [SHARE SHARES]
Prints the row, layer, job, configuration, estimate and measured microseconds of the BREADTH most promising
configurations of each family, for the rows that match the expression ROWS: those of ocl4dnn_perf, and those of
ocl4dnn_rnn_bench with -fp32 or -fp16 after their id. Exits with 1 if a configuration fails.
With SHARE and SHARES it only builds that part of the programs into the cache, so that processes can divide the work.
)";

std::vector<Configuration> promising(const Job& job, const DeviceTraits& traits, int breadth) {
    constexpr double contending = 1.25;
    constexpr double hopeless = 3;
    const std::vector<Configuration> all = configurationsFor(job, allFamilies(), traits);
    std::map<const Family*, int> places;
    std::vector<Configuration> chosen;
    for (const Configuration& each : all) {
        const double handicap = each.microseconds / all.front().microseconds;
        int& left = places.try_emplace(each.family, handicap < contending ? breadth : breadth / 10).first->second;
        if (handicap < hopeless && left-- > 0)
            chosen.push_back(each);
    }
    return chosen;
}

void buildShare(const Job& job, const std::vector<Configuration>& configurations, Target& target, int share,
                int shares) {
    for (const Configuration& configuration : configurations) {
        for (const Launch& launch : configuration.recipe(job, target.traits).launches) {
            try {
                if (static_cast<int>(std::hash<std::string>()(launch.program.key()) % shares) == share)
                    target.device.makeKernel(launch.program, target.programs, 1, {});
            } catch (const DeviceError& error) {
                std::cerr << configuration.text() << ": " << error.what() << '\n';
            }
        }
    }
}

bool measure(const std::string& row, const Job& job, const std::vector<Configuration>& configurations, Target& target) {
    TestBench bench(job, target);
    bool passed = true;
    for (const Configuration& configuration : configurations) {
        const Verdict verdict = bench.check(configuration);
        passed = passed && verdict.passed;
        std::cout << row << '\t' << (job.layers.empty() ? "-" : job.layers.front()) << '\t' << describe(job) << '\t'
                  << configuration.text() << '\t' << configuration.microseconds << '\t'
                  << (verdict.passed ? std::to_string(bench.microseconds()) : "FAILED: " + verdict.reason) << std::endl;
    }
    return passed;
}

int run(const std::vector<std::string>& arguments) {
    const std::regex wanted(arguments[0]);
    bool passed = true;
    std::set<std::string> done;
    const auto sweep = [&](const std::string& id, bool usesSubgroups, const std::function<Schedule()>& schedule) {
        if (!std::regex_search(id, wanted))
            return;
        Target target(chooseDevice(""), allFamilies(), resolveCacheFolder(""), usesSubgroups);
        for (const Job& job : jobsToTune(schedule(), target)) {
            const std::vector<Configuration> configurations = promising(job, target.traits, std::stoi(arguments[1]));
            if (configurations.empty() || !done.insert(target.tuningKeyOf(job)).second)
                continue;
            if (arguments.size() == 4)
                buildShare(job, configurations, target, std::stoi(arguments[2]), std::stoi(arguments[3]));
            else
                passed = measure(id, job, configurations, target) && passed;
        }
    };
    for (const perf::Row& row : perf::allRows())
        sweep(row.id, row.subgroups, [&] { return perf::scheduleOf(row); });
    for (const perf::RecurrentRow& row : perf::recurrentRows()) {
        sweep(row.id() + "-fp32", true, [&] { return perf::scheduleOf(row, support::Accuracy::Fp32); });
        sweep(row.id() + "-fp16", true, [&] { return perf::scheduleOf(row, support::Accuracy::Fp16); });
    }
    return passed ? 0 : 1;
}

} // namespace
} // namespace cv::ocl4dnn_ext

int main(int count, char** arguments) {
    try {
        if (count == 3 || count == 5)
            return cv::ocl4dnn_ext::run({arguments + 1, arguments + count});
        std::cerr << cv::ocl4dnn_ext::usage;
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_kernel_sweep: " << error.what() << '\n';
    }
    return 2;
}
