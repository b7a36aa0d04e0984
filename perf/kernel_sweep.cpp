// Checks and times many configurations on each job of some benchmark rows. The cost model is fitted to its output.
#include "perf/exported_networks.hpp"
#include "perf/schedules.hpp"

#include "compiler/fused_pairs.hpp"
#include "device/device_choice.hpp"
#include "ops/registration.hpp"
#include "store/cache_folder.hpp"
#include "tuning/test_bench.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <regex>

namespace cv::ocl4dnn_ext {
namespace {

constexpr const char* purpose =
    R"(Checks and times the most promising configurations of each family, for each job of some
benchmark rows. Prints the row, layer, job, configuration, estimate and measured microseconds. Exits with 1 if a
configuration fails.)";

struct Settings {
    std::string rows;
    int breadth = 0;
    std::string networks;
    std::string families;
    std::pair<int, int> share;
};

std::vector<Configuration> promising(const Job& job, const Target& target, const Settings& settings) {
    constexpr double contending = 1.25;
    constexpr double hopeless = 3;
    const std::regex wanted(settings.families);
    const std::vector<Configuration> all = target.configurationsFor(job);
    std::map<const Family*, int> places;
    std::vector<Configuration> chosen;
    for (const Configuration& each : all) {
        const double handicap = each.microseconds / all.front().microseconds;
        const int breadth =
            handicap < contending || !settings.families.empty() ? settings.breadth : settings.breadth / 10;
        int& left =
            places.try_emplace(each.family, std::regex_search(each.family->name, wanted) ? breadth : 1).first->second;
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

int run(const Settings& settings) {
    const std::regex wanted(settings.rows);
    bool passed = true;
    std::set<std::string> done;
    const auto sweep = [&](const std::string& id, bool usesSubgroups, const std::function<Schedule()>& schedule) {
        if (!std::regex_search(id, wanted))
            return;
        Target target(chooseDevice(""), allFamilies(), resolveCacheFolder(""), usesSubgroups);
        for (const Job& job : jobsToTune(schedule(), target)) {
            const std::vector<Configuration> configurations = promising(job, target, settings);
            if (configurations.empty() || !done.insert(target.tuningKeyOf(job)).second)
                continue;
            if (settings.share.second > 0)
                buildShare(job, configurations, target, settings.share.first, settings.share.second);
            else
                passed = measure(id, job, configurations, target) && passed;
        }
    };
    std::vector<perf::Row> rows = perf::allRows();
    for (const perf::Row& row :
         settings.networks.empty() ? std::vector<perf::Row>() : perf::exportedRows(settings.networks))
        rows.push_back(row);
    for (const perf::Row& row : rows)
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
        cv::ocl4dnn_ext::Settings settings;
        CLI::App app(cv::ocl4dnn_ext::purpose);
        app.add_option("ROWS", settings.rows,
                       "Matches ocl4dnn_perf's rows, and ocl4dnn_rnn_bench's with -fp32 or -fp16")
            ->required();
        app.add_option("BREADTH", settings.breadth, "Configurations of each family")->required();
        app.add_option("--networks", settings.networks, "As for ocl4dnn_perf");
        app.add_option("--families", settings.families, "Those that do not match get one configuration");
        app.add_option("--share", settings.share, "I N: only build share I of N of the programs, into the cache");
        CLI11_PARSE(app, count, arguments);
        return cv::ocl4dnn_ext::run(settings);
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_kernel_sweep: " << error.what() << '\n';
    }
    return 2;
}
