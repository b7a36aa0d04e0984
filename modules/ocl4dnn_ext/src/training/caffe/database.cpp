// A Data layer's LMDB, which holds Caffe's Datum messages.
#include "common/error.hpp"
#include "examples.hpp"

#ifdef HAVE_LMDB
#include <lmdb.h>
#endif

namespace cv::ocl4dnn_ext::training {

Mat interleaved(const void* planes, int depth, int channels, Size size) {
    const Mat stacked(channels * size.height, size.width, depth, const_cast<void*>(planes));
    std::vector<Mat> each(channels);
    for (int channel = 0; channel < channels; ++channel)
        each[channel] = stacked.rowRange(channel * size.height, (channel + 1) * size.height);
    Mat pixels;
    merge(each, pixels);
    return pixels;
}

#ifdef HAVE_LMDB
namespace {

class Database final : public Examples {
public:
    Database(const Message& layer, PictureDecoder decode)
        : source_(layer.child("data_param").text("source")), decode_(std::move(decode)) {
        const Message transform = layer.child("transform_param");
        colour_ = flagIn(transform, "force_color")  ? Colour::Bgr
                  : flagIn(transform, "force_gray") ? Colour::Grey
                                                    : Colour::AsStored;
        open();
        require(count_ > 0, "the LMDB '" + source_ + "' is empty");
    }

    std::function<Example()> at(std::uint64_t position) override {
        const std::uint64_t wanted = position % count_;
        if (!current_ || wanted < *current_) {
            move(MDB_FIRST);
            current_ = 0;
        }
        for (; *current_ < wanted; ++*current_)
            move(MDB_NEXT);
        return [this, bytes = std::string(static_cast<const char*>(value_.mv_data), value_.mv_size), wanted] {
            return exampleIn(bytes, "record " + std::to_string(wanted + 1) + " of '" + source_ + "'");
        };
    }

private:
    template <typename Handle>
    using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

    void check(int status) const {
        if (status != MDB_SUCCESS)
            fail("cannot read the LMDB '" + source_ + "': " + mdb_strerror(status));
    }

    void open() {
        cursor_.reset();
        transaction_.reset();
        MDB_env* environment = nullptr;
        check(mdb_env_create(&environment));
        environment_.reset(environment);
        check(mdb_env_open(environment, source_.c_str(), MDB_RDONLY | MDB_NOLOCK | MDB_NOTLS, 0));
        MDB_envinfo extent{};
        MDB_stat sizes{};
        check(mdb_env_info(environment, &extent));
        check(mdb_env_stat(environment, &sizes));
        // It is mapped, so reading past its end would kill the process.
        require(sizeOfFile(pathOf(source_) / "data.mdb") / sizes.ms_psize > extent.me_last_pgno,
                "the LMDB '" + source_ + "' is truncated");
        count_ = sizes.ms_entries;
        MDB_txn* transaction = nullptr;
        check(mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction));
        transaction_.reset(transaction);
        MDB_dbi table = 0;
        check(mdb_dbi_open(transaction, nullptr, 0, &table));
        MDB_cursor* cursor = nullptr;
        check(mdb_cursor_open(transaction, table, &cursor));
        cursor_.reset(cursor);
    }

    void move(MDB_cursor_op step) {
        // What has been read stays mapped, and would count as our memory, until it is closed.
        constexpr size_t mostMappedBytes = 32 << 20;
        if (mappedBytes_ > mostMappedBytes) {
            std::string place(static_cast<const char*>(key_.mv_data), key_.mv_size);
            open();
            key_ = {place.size(), place.data()};
            check(mdb_cursor_get(cursor_.get(), &key_, &value_, MDB_SET_KEY));
            mappedBytes_ = 0;
        }
        check(mdb_cursor_get(cursor_.get(), &key_, &value_, step));
        mappedBytes_ += value_.mv_size;
    }

    Example exampleIn(const std::string& bytes, const std::string& name) const {
        const std::optional<Message> datum = Message::fromBytes("caffe.Datum", bytes);
        if (!datum)
            fail(name + " is no Caffe Datum");
        Example example{{}, integerIn(*datum, "label"), name};
        const std::string_view data = datum->text("data");
        if (flagIn(*datum, "encoded")) {
            example.pixels = decode_(data, colour_);
            require(!example.pixels.empty(), "cannot decode " + name + " as a picture");
            return example;
        }
        const int channels = integerIn(*datum, "channels");
        const Size size(integerIn(*datum, "width"), integerIn(*datum, "height"));
        const size_t count = data.empty() ? datum->count("float_data") : data.size();
        require(channels > 0 && !size.empty() &&
                    1.0 * channels * size.width * size.height == static_cast<double>(count),
                name + " is damaged: its values do not fill its shape");
        require(channels <= CV_CN_MAX, name + " has more than " + std::to_string(CV_CN_MAX) + " channels");
        example.pixels = data.empty() ? interleaved(datum->floats("float_data"), CV_32F, channels, size)
                                      : interleaved(data.data(), CV_8U, channels, size);
        return example;
    }

    std::string source_;
    PictureDecoder decode_;
    Colour colour_;
    Owned<MDB_env> environment_{nullptr, mdb_env_close};
    Owned<MDB_txn> transaction_{nullptr, mdb_txn_abort};
    Owned<MDB_cursor> cursor_{nullptr, mdb_cursor_close};
    std::uint64_t count_ = 0;
    std::optional<std::uint64_t> current_;
    MDB_val key_{};
    MDB_val value_{};
    size_t mappedBytes_ = 0;
};

} // namespace
#endif

std::unique_ptr<Examples> openDatabase(const Message& layer, [[maybe_unused]] const PictureDecoder& decode) {
    const std::string subject = "layer '" + std::string(layer.text("name")) + "'";
    require(layer.child("data_param").text("backend") == "LMDB",
            subject + " reads LevelDB. Convert it, and set `backend: LMDB`");
#ifdef HAVE_LMDB
    return std::make_unique<Database>(layer, decode);
#else
    fail(subject + " reads an LMDB, and this build has no liblmdb. Use an ImageData layer, or build with it");
#endif
}

} // namespace cv::ocl4dnn_ext::training
