// The caches with bad files and bad disks.
#include "example_cache.hpp"

#include <opencv2/core/utils/logger.hpp>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <csignal>
#include <random>

namespace cv::ocl4dnn_ext {
namespace {

bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

// The parameter is the kind of file to spoil.
class BadFile : public testing::TestWithParam<std::string> {
protected:
    BadFile() {
        Caches(folder).storeExamples();
        file = fs::directory_iterator(folder / "ocl4dnn_ext" / GetParam())->path();
        original = readFile(file);
    }

    // The other two files still serve, and one warning gives the cause.
    void expectMiss(const std::string& cause) const {
        const Caches caches(folder);
        testing::internal::CaptureStderr();
        EXPECT_EQ(caches.countExamples(), 2);
        EXPECT_PRED2(contains, testing::internal::GetCapturedStderr(), file.string() + " is " + cause);
        if (GetParam() == "tuning") {
            const auto reasons = caches.configurations.find(exampleOperation).missReasons;
            ASSERT_EQ(reasons.size(), 1U);
            EXPECT_PRED2(contains, reasons[0], cause);
        }
    }

    void expectStoreRepairs() const {
        Caches(folder).storeExamples();
        EXPECT_EQ(readFile(file), original);
    }

    ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    fs::path file;
    std::string original;
};

INSTANTIATE_TEST_SUITE_P(Cache, BadFile, testing::Values("tuning", "verdict", "program"),
                         [](const auto& kind) { return kind.param; });

TEST_P(BadFile, TruncatedAnywhereIsAMissAndIsRemoved) {
    // Text that lacks only its last line break is whole.
    const size_t wholeLength = original.size() - (GetParam() == "program" ? 0 : 1);
    for (size_t length = 0; length < wholeLength; ++length) {
        SCOPED_TRACE(length);
        writeFile(file, original.substr(0, length));
        expectMiss("damaged");
        ASSERT_EQ(snapshotOf(folder).size(), 2U);
    }
    expectStoreRepairs();
}

TEST_P(BadFile, GarbledAnywhereIsAMiss) {
    for (size_t position = 0; position < original.size(); ++position) {
        SCOPED_TRACE(position);
        std::string garbled = original;
        garbled[position] ^= 1;
        writeFile(file, garbled);
        expectMiss("damaged");
    }
    expectStoreRepairs();
}

TEST_P(BadFile, FromAnotherDeviceIsForeign) {
    const ScratchFolder other;
    Caches(other.path(), {"Other GPU", "sm_90", exampleDevice.driver}).storeExamples();
    writeFile(file, readFile(fs::directory_iterator(other.path() / "ocl4dnn_ext" / GetParam())->path()));
    expectMiss("foreign");
    expectStoreRepairs();
}

#ifndef _WIN32 // whose files are neither sparse nor pipes
TEST_P(BadFile, OversizedIsRefusedUnread) {
    // A sparse terabyte, which no reader could hold.
    fs::resize_file(file, std::uintmax_t{1} << 40);
    expectMiss("damaged: it has 1099511627776 bytes");
    expectStoreRepairs();
}

TEST_P(BadFile, APipeDoesNotBlock) {
    fs::remove(file);
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
    expectMiss("unreadable");
    expectStoreRepairs();
}
#endif

TEST_P(BadFile, NewerIsNeverOverwrittenOrRemoved) {
    const std::string newer = "ocl4dnn_ext " + GetParam() + " 2\nanything";
    writeFile(file, newer);
    expectMiss("newer");

    Caches caches(folder);
    caches.storeExamples();
    EXPECT_EQ(caches.countExamples(), 3);
    ProgramCache(folder, exampleDevice, 1).store("evicts all it may", exampleBinary);
    if (GetParam() == "tuning") {
        EXPECT_THROW(importTuning(folder, versionOne / "export.txt"), cv::Exception);
    }
    EXPECT_EQ(listCache(folder).unusableFiles.size(), 1U);
    EXPECT_EQ(clearCache(folder, false).keptNewerFiles, std::vector<fs::path>{file});
    EXPECT_EQ(readFile(file), newer);
}

std::string mutated(std::string text, std::mt19937& random) {
    const std::vector<std::string> splices{"\n", " ", "\\", "\\f", "-", "e999", "nan", "device x\n", "passed\n"};
    for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const size_t position = random() % text.size();
        const size_t length = random() % 40;
        switch (random() % 4) {
        case 0:
            text[position] = static_cast<char>(random());
            break;
        case 1:
            text.erase(position, length);
            break;
        case 2:
            text.insert(position, text.substr(random() % text.size(), length));
            break;
        default:
            text.insert(position, splices[random() % splices.size()]);
        }
    }
    return text;
}

// Whatever `rewrite` accepts, it must be able to read back unchanged.
template <typename Rewrite>
void expectMutantsRefusedOrStable(const std::string& body, Rewrite rewrite) {
    constexpr int mutants = 20000;
    std::mt19937 random(1);
    int refused = 0;
    for (int index = 0; index < mutants; ++index) {
        std::string rewritten;
        try {
            rewritten = rewrite(mutated(body, random));
        } catch (const UnusableFile&) {
            ++refused;
            continue;
        }
        ASSERT_EQ(rewrite(rewritten), rewritten) << "mutant " << index;
    }
    EXPECT_GT(refused, mutants / 10);
    EXPECT_LT(refused, mutants - mutants / 20);
}

TEST(CacheMutation, BodiesAreRefusedOrStable) {
    expectMutantsRefusedOrStable(
        formatTuning({{"A", "sm_90", exampleOperation, exampleEntry}, {"B", "", exampleOperation, exampleEntry}}),
        [](const std::string& body) { return formatTuning(parseTuning(body)); });
    expectMutantsRefusedOrStable(formatVerdict({"A", "1.0", exampleOperation, exampleBar}),
                                 [](const std::string& body) { return formatVerdict(parseVerdict(body)); });
}

TEST(CacheMutation, SealedFilesAreRefusedOrUnchanged) {
    const std::string file = readFile(versionOne / "export.txt");
    const std::string body = unseal(exportFormat, file);
    std::mt19937 random(2);
    int refused = 0;
    for (int index = 0; index < 20000; ++index) {
        try {
            ASSERT_EQ(unseal(exportFormat, mutated(file, random)), body) << "mutant " << index;
        } catch (const UnusableFile&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 19000);
}

TEST(CacheImport, ABadFileChangesNothing) {
    const ScratchFolder scratch;
    const fs::path folder = scratch.path() / "cache";
    const fs::path file = scratch.path() / "export.txt";
    EXPECT_THROW(importTuning(folder, file), cv::Exception);
    const std::string text = readFile(versionOne / "export.txt");
    for (const std::string& bad : {text.substr(0, text.find("device Other")), std::string(),
                                   seal(exportFormat, unseal(exportFormat, text) + "surplus\n")}) {
        writeFile(file, bad);
        EXPECT_THROW(importTuning(folder, file), cv::Exception);
    }
    EXPECT_FALSE(fs::exists(folder));
}

// Returns the warnings from storing everything twice.
std::string expectRemembered(const fs::path& folder) {
    Caches caches(folder);
    testing::internal::CaptureStderr();
    caches.storeExamples();
    std::string warnings = testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
    caches.storeExamples();
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_EQ(caches.countExamples(), 3);
    return warnings;
}

TEST(BadFolder, NoneIsQuietAndRemembers) {
    EXPECT_EQ(expectRemembered(""), "");
    EXPECT_EQ(Caches("").countExamples(), 0);
}

TEST(BadFolder, AFileInItsPlaceWarnsOnceAndRemembers) {
    const ScratchFolder scratch;
    writeFile(scratch.path() / "file", "precious");
    EXPECT_PRED2(contains, expectRemembered(scratch.path() / "file"), "Not a directory");
    EXPECT_EQ(readFile(scratch.path() / "file"), "precious");
}

#ifndef _WIN32
// Permissions do not bind root, so root becomes another user meanwhile.
class ReadOnly {
public:
    explicit ReadOnly(fs::path folder) : folder_(std::move(folder)) {
        setPermissions(fs::perms(0555));
        EXPECT_EQ(seteuid(user_ == 0 ? 65534 : user_), 0);
    }
    ~ReadOnly() {
        EXPECT_EQ(seteuid(user_), 0);
        setPermissions(fs::perms(0755));
    }

private:
    void setPermissions(fs::perms permissions) const {
        fs::permissions(folder_, permissions);
        for (const auto& file : fs::recursive_directory_iterator(folder_))
            fs::permissions(file, permissions);
    }

    fs::path folder_;
    uid_t user_ = geteuid();
};

TEST(BadFolder, ReadOnlyServesWhatItHasAndRemembersTheRest) {
    const ScratchFolder scratch;
    Caches(scratch.path()).storeExamples();
    const ReadOnly readOnly(scratch.path());
    Caches caches(scratch.path());
    EXPECT_EQ(caches.countExamples(), 3);
    EXPECT_PRED2(contains, expectRemembered(scratch.path()), "Permission denied");

    caches.configurations.store(exampleOperation, {"faster"});
    EXPECT_EQ(caches.configurations.find(exampleOperation).entries.at(0).configuration, "faster");
    EXPECT_THROW(clearCache(scratch.path(), false), cv::Exception);
    EXPECT_EQ(Caches(scratch.path()).countExamples(), 3);
}

// A limit on file size fails a write part of the way through, as a full disk does.
class FullDisk {
public:
    FullDisk() {
        getrlimit(RLIMIT_FSIZE, &limit_);
        const rlimit small{20, limit_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
    }
    ~FullDisk() {
        setrlimit(RLIMIT_FSIZE, &limit_);
        std::signal(SIGXFSZ, handler_);
        utils::logging::setLogLevel(logLevel_);
    }

private:
    rlimit limit_{};
    void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
    // The test's own output may be going to a file.
    utils::logging::LogLevel logLevel_ = utils::logging::setLogLevel(utils::logging::LOG_LEVEL_SILENT);
};

TEST(BadFolder, FullKeepsItsOldFilesAndRemembersTheNew) {
    const ScratchFolder scratch;
    Caches caches(scratch.path());
    caches.storeExamples();
    const auto before = snapshotOf(scratch.path());
    {
        const FullDisk full;
        caches.configurations.store(exampleOperation, {"faster"});
        caches.configurations.storeVerdict("faster", {true, ""});
        caches.programs.store("faster", exampleBinary);
    }
    EXPECT_EQ(snapshotOf(scratch.path()), before);
    EXPECT_EQ(caches.configurations.find(exampleOperation).entries.at(0).configuration, "faster");
    EXPECT_TRUE(caches.configurations.verdict("faster"));
    EXPECT_EQ(caches.programs.load("faster"), exampleBinary);
}
#endif

} // namespace
} // namespace cv::ocl4dnn_ext
