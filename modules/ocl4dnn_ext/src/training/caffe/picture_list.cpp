// An ImageData layer's list: on each line a file's name, a space and a label.
#include "examples.hpp"

#include <opencv2/imgproc.hpp>

#include <charconv>

namespace cv::ocl4dnn_ext::training {
namespace {

constexpr const char* blanks = " \t\r";

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

class PictureList final : public Examples {
public:
    PictureList(Message settings, PictureDecoder decode, std::uint64_t seed)
        : settings_(std::move(settings)), decode_(std::move(decode)), seed_(seed), file_(settings_.text("source")),
          size_(integerIn(settings_, "new_width"), integerIn(settings_, "new_height")) {
        const ModelFile list = file_.view();
        require(size_ == Size() || !size_.empty(),
                "the layer that reads " + list.name + " needs both new_width and new_height, or neither");
        std::string_view text = list.bytes;
        require(text.find('\0') == std::string_view::npos,
                list.name + " is not UTF-8 text. It is binary, or was saved as UTF-16");
        if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.substr(0, mark.size()) == mark)
            text.remove_prefix(mark.size());
        for (int number = 1; !text.empty(); ++number) {
            const size_t end = std::min(text.find('\n'), text.size());
            if (const std::string_view line = trimmed(text.substr(0, end)); !line.empty())
                addEntry(line, number);
            text.remove_prefix(std::min(end + 1, text.size()));
        }
        require(!entries_.empty(), list.name + " lists no pictures");
    }

    std::function<Example()> at(std::uint64_t position) override {
        if (const std::uint64_t pass = position / entries_.size(); pass != pass_ && flagIn(settings_, "shuffle")) {
            pass_ = pass;
            std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.line < b.line; });
            RNG generator = generatorFor(seed_, Draw::Order, pass);
            for (auto left = static_cast<int>(entries_.size()); left > 1; --left)
                std::swap(entries_[left - 1], entries_[generator.uniform(0, left)]);
        }
        return [this, entry = entries_[position % entries_.size()]] { return read(entry); };
    }

private:
    struct Entry {
        std::string_view file;
        int label = 0;
        int line = 0;
    };

    void addEntry(std::string_view line, int number) {
        const size_t gap = line.find_last_of(blanks);
        Entry entry{trimmed(line.substr(0, gap)), 0, number};
        const char* end = line.data() + line.size();
        const auto [stop, error] = std::from_chars(line.data() + (gap + 1), end, entry.label);
        require(gap != std::string_view::npos && stop == end && error == std::errc(),
                "line " + std::to_string(number) + " of " + file_.view().name +
                    " is not a file's name, a space and a whole number");
        entries_.push_back(entry);
    }

    Example read(const Entry& entry) const {
        const LoadedFile loaded(std::string(settings_.text("root_folder")).append(entry.file));
        const ModelFile picture = loaded.view();
        Example example{decode_(picture.bytes, flagIn(settings_, "is_color") ? Colour::Bgr : Colour::Grey), entry.label,
                        picture.name + " (line " + std::to_string(entry.line) + " of " + file_.view().name + ")"};
        require(!example.pixels.empty(), "cannot decode " + example.name + " as a picture");
        if (!size_.empty())
            resize(example.pixels, example.pixels, size_);
        return example;
    }

    Message settings_;
    PictureDecoder decode_;
    std::uint64_t seed_;
    LoadedFile file_;
    Size size_;
    std::vector<Entry> entries_;
    std::optional<std::uint64_t> pass_; // for which they are shuffled
};

} // namespace

std::unique_ptr<Examples> openPictureList(const Message& layer, const PictureDecoder& decode, std::uint64_t seed) {
    return std::make_unique<PictureList>(layer.child("image_data_param"), decode, seed);
}

} // namespace cv::ocl4dnn_ext::training
