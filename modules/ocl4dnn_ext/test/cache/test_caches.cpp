// The caches on a sound disk.
#include "common/recently_used.hpp"
#include "example_cache.hpp"
#include "store/cache_folder.hpp"
#include "support/platform.hpp"

#include <future>
#include <thread>

namespace cv::ocl4dnn_ext {
namespace {

class Cache : public testing::Test {
protected:
    ScratchFolder scratch;
    const fs::path& folder = scratch.path();
};

TEST(CacheFolder, IsTheOptionThenTheEnvironmentThenTheUsersDirectory) {
    using support::ScopedVariable;
    const std::string root = fs::current_path().root_path().string();
    const ScopedVariable variable("OPENCV_OCL4DNN_CONFIG_PATH", (root + "variable").c_str());
    EXPECT_EQ(resolveCacheFolder("relative"), fs::current_path() / "relative");
    EXPECT_EQ(resolveCacheFolder(""), root + "variable");
    const ScopedVariable emptyVariable("OPENCV_OCL4DNN_CONFIG_PATH", "");
#ifdef _WIN32
    const ScopedVariable data("LOCALAPPDATA", (root + "data").c_str());
    EXPECT_EQ(resolveCacheFolder(""), root + "data");
    const ScopedVariable noData("LOCALAPPDATA", nullptr);
#else
    const ScopedVariable xdg("XDG_CACHE_HOME", "/xdg");
    const ScopedVariable home("HOME", "/user");
    EXPECT_EQ(resolveCacheFolder(""), "/xdg");
    const ScopedVariable noXdg("XDG_CACHE_HOME", nullptr);
    EXPECT_EQ(resolveCacheFolder("").parent_path(), "/user");
    const ScopedVariable noHome("HOME", nullptr);
#endif
    EXPECT_EQ(resolveCacheFolder(""), "");
}

TEST_F(Cache, AnAbsentEntryHasNoReasonAndCreatesNothing) {
    const Caches caches(folder / "absent");
    EXPECT_EQ(caches.countExamples(), 0);
    EXPECT_TRUE(caches.configurations.find(exampleOperation).missReasons.empty());
    EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Cache, ReadsVersionOne) {
    fs::copy(versionOne / "folder", folder, fs::copy_options::recursive);
    const Caches caches(folder);
    EXPECT_EQ(caches.countExamples(), 3);
    EXPECT_TRUE(caches.configurations.verdict("conv_reference").value_or(Verdict{}).passed);
}

TEST_F(Cache, WritesVersionOne) {
    Caches caches(folder);
    caches.storeExamples();
    caches.configurations.storeVerdict("conv_reference", {true, ""});
    EXPECT_EQ(snapshotOf(folder), snapshotOf(versionOne / "folder"));
}

TEST_F(Cache, ADriverUpdateKeepsTheTuningAlone) {
    Caches(folder).storeExamples();
    const Caches updated(folder, {exampleDevice.name, exampleDevice.architecture, "Example 2.0"});
    EXPECT_EQ(updated.countExamples(), 1);
    EXPECT_EQ(updated.configurations.find(exampleOperation).entries.size(), 1U);
    EXPECT_EQ(Caches(folder, {"Other GPU", exampleDevice.architecture, exampleDevice.driver}).countExamples(), 0);
    EXPECT_EQ(Caches(folder).countExamples(), 3);
}

TEST_F(Cache, KeepsLongAndOddText) {
    const DeviceIdentity device{std::string(" GPU\xC2\xAE\\41\r\n\0 ", 13), "", "1\n2"};
    const std::string longest(4000, '\\');
    Caches(folder, device).configurations.store(longest, {longest, "", 1e-7});
    Caches(folder, device).configurations.storeVerdict(longest, {false, std::string(1 << 20, '\n')});

    const Caches caches(folder, device);
    const TuningLookup lookup = caches.configurations.find(longest);
    ASSERT_EQ(lookup.entries.size(), 1U);
    EXPECT_EQ(lookup.entries[0].configuration, longest);
    EXPECT_EQ(lookup.entries[0].microseconds, 1e-7);
    EXPECT_EQ(caches.configurations.verdict(longest).value_or(Verdict{}).reason, std::string(4000, '\n'));
}

TEST_F(Cache, LooksUpTheUsersTuningThenTheDevicesThenTheArchitectures) {
    const std::string relatives = exportTuning({{"A sibling", "sm_90", exampleOperation, {"sibling"}},
                                                {"A stranger", "sm_80", exampleOperation, {"stranger"}},
                                                {"Anonymous", "", exampleOperation, {"anonymous"}}});
    const std::string own = exportTuning({{exampleDevice.name, "sm_90", exampleOperation, {"own"}}});
    const std::vector<EmbeddedFile> shipped{{"relatives", relatives}, {"own", own}};
    ConfigurationCache cache(folder, exampleDevice, shipped);
    cache.store(exampleOperation, {"user"});

    std::vector<std::pair<std::string, Origin>> found;
    for (const TunedEntry& entry : cache.find(exampleOperation).entries)
        found.emplace_back(entry.configuration, entry.origin);
    const decltype(found) expected{
        {"user", Origin::UserTuning}, {"own", Origin::ShippedTuning}, {"sibling", Origin::ArchitectureTuning}};
    EXPECT_EQ(found, expected);
    EXPECT_TRUE(cache.find("another operation").entries.empty());
    EXPECT_TRUE(ConfigurationCache(folder, {"Unknown", "", "1"}, shipped).find(exampleOperation).entries.empty());
}

TEST_F(Cache, EveryShippedFileIsSound) {
    EXPECT_EQ(ConfigurationCache(folder, exampleDevice).find("").missReasons, std::vector<std::string>());
    EXPECT_EQ(ConfigurationCache(folder, exampleDevice, {{"broken", "text"}}).find("").missReasons.size(), 1U);
}

// Makes the order of use independent of the file system's clock resolution.
void ageFilesIn(const fs::path& folder) {
    for (const auto& file : fs::directory_iterator(folder))
        fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
}

TEST_F(Cache, ProgramsStayWithinTheirBoundAndTheLeastRecentlyUsedGo) {
    constexpr size_t bound = 40000;
    const std::vector<unsigned char> binary(1000, 7);
    const ProgramCache cache(folder, exampleDevice, bound);
    cache.store("in use", binary);
    for (int index = 0; index < 100; ++index) {
        ageFilesIn(folder / "ocl4dnn_ext" / "program");
        ASSERT_TRUE(cache.load("in use"));
        cache.store(std::to_string(index), binary);
        size_t bytes = 0;
        for (const auto& [name, contents] : snapshotOf(folder))
            bytes += contents.size();
        ASSERT_LE(bytes, bound);
    }
    EXPECT_FALSE(cache.load("50"));
    for (int index = 75; index < 100; ++index)
        EXPECT_TRUE(cache.load(std::to_string(index))) << index;
}

TEST_F(Cache, OldPassesGoAndBarsStay) {
    ConfigurationCache cache(folder, exampleDevice, {}, 4000);
    cache.storeVerdict("barred", {false, "it is wrong"});
    cache.storeVerdict("in use", {true, ""});
    for (int index = 0; index < 200; ++index) {
        ageFilesIn(folder / "ocl4dnn_ext" / "verdict");
        ASSERT_TRUE(cache.verdict("in use"));
        cache.storeVerdict(std::to_string(index), {true, ""});
    }
    EXPECT_LT(snapshotOf(folder).size(), 50U);
    EXPECT_FALSE(cache.verdict("100"));
    EXPECT_TRUE(cache.verdict("190"));
    EXPECT_TRUE(cache.verdict("barred"));
}

TEST(CacheInMemory, KeepsTheLatestVerdictsAlone) {
    ConfigurationCache cache("", exampleDevice, {}, 4000);
    cache.storeVerdict("in use", {true, ""});
    for (int index = 0; index < 200; ++index) {
        ASSERT_TRUE(cache.verdict("in use"));
        cache.storeVerdict(std::to_string(index), {true, ""});
    }
    EXPECT_FALSE(cache.verdict("100"));
    EXPECT_TRUE(cache.verdict("190"));
}

TEST(RecentlyUsed, CountsAReplacedEntryOnceAndKeepsAnOversizedOne) {
    RecentlyUsed<int> values(10);
    values.put("first", 1, 5);
    values.put("second", 2, 5);
    values.put("second", 3, 5);
    EXPECT_TRUE(values.find("first"));
    values.put("huge", 4, 11);
    EXPECT_FALSE(values.find("first") || values.find("second"));
    EXPECT_EQ(*values.find("huge"), 4);
}

constexpr int writers = 8;
constexpr int entriesPerWriter = 40;

// Each writer has entries of its own, and all of them keep replacing the examples.
void writeAndRead(Caches& caches, int writer) {
    for (int index = 0; index < entriesPerWriter; ++index) {
        caches.configurations.store(std::to_string(writer * entriesPerWriter + index), exampleEntry);
        caches.storeExamples();
        EXPECT_EQ(caches.countExamples(), 3);
    }
}

void expectEveryWritersEntries(const fs::path& folder) {
    constexpr size_t entries = size_t{writers} * entriesPerWriter;
    EXPECT_EQ(listCache(folder).tuning.size(), entries + 1);
    EXPECT_EQ(snapshotOf(folder).size(), entries + 3);
}

TEST_F(Cache, EightProcessesLoseNothing) {
    // Each is this very test, told its number and the folder.
    const std::vector<std::string> arguments = testing::internal::GetArgvs();
    if (const char* shared = std::getenv("SHARED_CACHE")) {
        Caches caches(support::pathOf(shared));
        return writeAndRead(caches, std::stoi(arguments.back()));
    }
    const support::ScopedVariable shared("SHARED_CACHE", folder.u8string().c_str());
    const std::string test = testing::UnitTest::GetInstance()->current_test_info()->name();
    std::vector<std::future<std::string>> children;
    for (int writer = 0; writer < writers; ++writer)
        children.push_back(
            std::async(std::launch::async, support::runCommand,
                       format("\"%s\" --gtest_filter=Cache.%s %d", arguments[0].c_str(), test.c_str(), writer)));
    for (std::future<std::string>& child : children)
        EXPECT_NE(child.get().find("[  PASSED  ] 1 test"), std::string::npos);
    expectEveryWritersEntries(folder);
}

TEST_F(Cache, EightThreadsShareOneObject) {
    Caches caches(folder);
    std::vector<std::thread> threads(writers);
    for (int writer = 0; writer < writers; ++writer)
        threads[writer] = std::thread(writeAndRead, std::ref(caches), writer);
    for (std::thread& thread : threads)
        thread.join();
    expectEveryWritersEntries(folder);
}

TEST_F(Cache, ImportThenExportGivesTheSameText) {
    EXPECT_EQ(importTuning(folder, versionOne / "export.txt"), 3U);
    EXPECT_EQ(Caches(folder).countExamples(), 1);
    EXPECT_EQ(exportTuning(listCache(folder).tuning), readFile(versionOne / "export.txt"));
}

TEST_F(Cache, ImportsWhatAWindowsEditorSaved) {
    std::string text = "\xEF\xBB\xBF";
    for (const char character : readFile(versionOne / "export.txt") + '\n')
        text += character == '\n' ? "\r\n" : std::string(1, character);
    writeFile(folder / "export.txt", text);
    EXPECT_EQ(importTuning(folder, folder / "export.txt"), 3U);
    EXPECT_EQ(Caches(folder).countExamples(), 1);
}

TEST_F(Cache, ClearLeavesStockOpenCVsFilesAlone) {
    writeFile(folder / "EU24_k3x3_cn16_g1_s1x1", "2 8 1 2 1 1 8 1 0");
    const auto before = snapshotOf(folder);
    Caches(folder).storeExamples();
    EXPECT_EQ(clearCache(folder, true).removedFiles, 2U);
    EXPECT_EQ(listCache(folder).tuning.size(), 1U);
    EXPECT_EQ(clearCache(folder, false).removedFiles, 1U);
    EXPECT_EQ(snapshotOf(folder), before);
}

} // namespace
} // namespace cv::ocl4dnn_ext
