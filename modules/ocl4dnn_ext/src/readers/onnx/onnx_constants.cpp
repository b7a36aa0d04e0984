#include "onnx_constants.hpp"

#include "common/error.hpp"
#include "common/half.hpp"

#include <charconv>
#include <cstring>

namespace cv::ocl4dnn_ext::onnx {
namespace {

namespace fs = std::filesystem;

// A model hub's cache links a model and its weights into one other folder, so that counts as the model's too.
bool liesBeside(const fs::path& file, const fs::path& model) {
    std::error_code error;
    const auto real = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path), error); };
    for (const fs::path& folder : {real(fs::absolute(model).parent_path()), real(model).parent_path()})
        if (const fs::path inner = real(file).lexically_relative(folder); !inner.empty() && *inner.begin() != "..")
            return !error;
    return false;
}

std::string externalBytes(const Message& tensor, const std::string& subject, double bytes, const ModelFile& model,
                          std::set<std::string>& otherFiles) {
    std::map<std::string_view, std::string_view> entries;
    for (int index = 0; index < tensor.count("external_data"); ++index)
        entries[tensor.child("external_data", index).text("key")] = tensor.child("external_data", index).text("value");
    const std::string location(entries["location"]);
    require(!model.path.empty(),
            subject + " lies in the file '" + location + "'. Read the model from its file instead");
    const fs::path relative = fs::u8path(location).lexically_normal();
    const fs::path file = model.path.parent_path() / relative;
    require(!relative.empty() && !relative.has_root_path() && *relative.begin() != ".." && liesBeside(file, model.path),
            subject + " names the file '" + location + "', which lies outside the model's folder");
    otherFiles.insert(relative.generic_u8string());
    std::uintmax_t offset = 0;
    const std::string_view digits = entries.try_emplace("offset", "0").first->second;
    require(std::from_chars(digits.data(), digits.data() + digits.size(), offset).ec == std::errc(),
            subject + " has a damaged offset");
    require(static_cast<double>(offset) + bytes <= static_cast<double>(sizeOfFile(file)),
            "'" + file.string() + "' is truncated: it ends before " + subject + " does");
    return readFilePart(file, offset, static_cast<size_t>(bytes));
}

// `bits` holds one element in its low bits.
double numberOf(std::uint64_t bits, const TypeTraits& traits) {
    const auto as = [](auto number, auto word) {
        std::memcpy(&number, &word, sizeof number);
        return number;
    };
    if (traits.type == Type::Half)
        return fromHalf(static_cast<std::uint16_t>(bits));
    if (traits.type == Type::BFloat)
        return as(0.0F, static_cast<std::uint32_t>(bits << 16));
    if (traits.type == Type::Double)
        return as(0.0, bits);
    const int spare = 64 - traits.bits;
    return traits.isSigned ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                           : static_cast<double>(bits << spare >> spare);
}

// The field that lists a type's elements, unless they are raw bytes.
const char* listOf(Type type) {
    if (type == Type::UInt32 || type == Type::UInt64)
        return "uint64_data";
    return type == Type::Float    ? "float_data"
           : type == Type::Double ? "double_data"
           : type == Type::Int64  ? "int64_data"
                                  : "int32_data";
}

} // namespace

Constant constantOf(const Message& tensor, const ModelFile& model, std::set<std::string>& otherFiles) {
    const std::string subject = "the tensor '" + std::string(tensor.text("name")) + "' of " + model.name;
    const TypeTraits& traits = traitsOf(tensor.number("data_type"));
    const std::vector<double> sizes = tensor.numbers("dims");
    require(sizes.size() <= mostTensorAxes, subject + " has more than 8 axes");
    double room = 1;
    for (const double size : sizes)
        room *= size < 0 ? infinity : std::max(size, 1.0);
    require(room <= 1 << 30, subject + " has a negative size, or more than 2^30 elements");
    Constant constant{{sizes.begin(), sizes.end()}, traits.type};
    const size_t count = elementCount(constant.shape);
    const size_t bytes = divideRoundingUp<size_t>(count * traits.bits, 8);

    const bool isExternal = tensor.number("data_location") == 1;
    const std::string external =
        isExternal ? externalBytes(tensor, subject, static_cast<double>(bytes), model, otherFiles) : "";
    const std::string_view raw = isExternal ? external : tensor.text("raw_data");
    const char* list = listOf(traits.type);
    const size_t perEntry = traits.bits == 4 ? 2 : 1;
    require(raw.empty() ? static_cast<size_t>(tensor.count(list)) == divideRoundingUp(count, perEntry)
                        : raw.size() == bytes,
            subject + " is damaged: its values do not fill its shape");
    std::vector<float> values(count);
    if (traits.type == Type::Float && count > 0)
        std::memcpy(values.data(), raw.empty() ? tensor.floats(list) : static_cast<const void*>(raw.data()), bytes);
    const bool isListedAsBits = list == std::string_view("int32_data");
    for (size_t index = 0; traits.type != Type::Float && index < count; ++index) {
        double number = raw.empty() ? tensor.number(list, static_cast<int>(index / perEntry)) : 0;
        std::uint64_t bits = isListedAsBits ? static_cast<std::int64_t>(number) : 0;
        if (!raw.empty())
            std::memcpy(&bits, &raw[index * traits.bits / 8], divideRoundingUp(traits.bits, 8));
        if (isListedAsBits || !raw.empty())
            number = numberOf(bits >> (index % perEntry * 4), traits);
        values[index] = static_cast<float>(number);
        if (traits.isInteger && count <= mostExactNumbers)
            constant.exact.push_back(number);
    }
    constant.values = Weights(std::move(values));
    return constant;
}

} // namespace cv::ocl4dnn_ext::onnx
