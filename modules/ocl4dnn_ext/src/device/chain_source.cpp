// OpenCL C has one namespace, and our programs are made by macros. So each part's functions, types and enumerators get
// a suffix, by macros too, and every macro ends with its part. This relies on the layout that clang-format gives.
#include "chain_source.hpp"

#include <algorithm>
#include <set>

namespace cv::ocl4dnn_ext {
namespace {

#include "chain_table.h"

using Text = std::string_view;
using std::to_string;

constexpr Text letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool startsWith(Text text, Text start) {
    return text.substr(0, start.size()) == start;
}

std::string firstWordOf(Text text) {
    text.remove_prefix(std::min(text.find_first_of(letters), text.size()));
    return std::string(text.substr(0, text.find_first_not_of(letters)));
}

std::string lastWordOf(Text text) {
    text = text.substr(0, text.find_last_of(letters) + 1);
    return std::string(text.substr(text.find_last_not_of(letters) + 1));
}

// "a0, a1, a2"
std::string numbered(const std::string& stem, size_t count) {
    std::string list;
    for (size_t index = 0; index < count; ++index)
        list += (index > 0 ? ", " : "") + stem + to_string(index);
    return list;
}

class PartWriter {
public:
    PartWriter(const ChainPart& part, size_t number, std::string& text)
        : part_(part), suffix_("_" + to_string(number)), text_(text) {}

    void write() {
        part_.program.defines.forEach([&](Text name, const std::string& value) { define(std::string(name), value); });
        const std::string source = part_.program.text();
        for (Text rest = source; !rest.empty(); rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1))
            writeLine(rest.substr(0, std::min(rest.find('\n'), rest.find("//"))), rest);
        awaitsByItself_ = source.find("AWAIT_INPUTS;") != std::string::npos;
        writeCaller();
        // These are chain_stage.h's, though common.h may define them too.
        for (const char* shared : {"get_group_id", "AWAIT_INPUTS", "TABLE"})
            macros_.erase(shared);
        for (const std::string& macro : macros_)
            text_ += "#undef " + macro + "\n";
    }

private:
    void define(const std::string& head, const std::string& body) {
        macros_.insert(firstWordOf(head));
        text_ += "#define " + head + " " + body + "\n";
    }

    void rename(const std::string& name) {
        if (!name.empty())
            define(name, name + suffix_);
    }

    // `rest` starts with the line.
    void writeLine(Text line, Text rest) {
        const size_t open = line.find('(');
        const bool isKernel = open != Text::npos && lastWordOf(line.substr(0, open)) == part_.program.kernel &&
                              line.find("KERNEL ") < open;
        if (startsWith(line, "INLINE ") || startsWith(line, "PURE ") || isKernel)
            return writeFunctionHead(line, rest.substr(open + 1, rest.find(") {") - open - 1), isKernel);
        if (startsWith(line, "#define "))
            macros_.insert(firstWordOf(line.substr(8)));
        else if (startsWith(line, "enum "))
            renameEnumeration(rest.substr(0, rest.find('}')));
        else if (startsWith(line, "typedef ") && line.find("(*") != Text::npos)
            rename(firstWordOf(line.substr(line.find("(*"))));
        else if ((startsWith(line, "typedef ") || startsWith(line, "} ")) && line.find(';') != Text::npos)
            rename(lastWordOf(line.substr(0, line.find('['))));
        text_.append(withSharedLocalMemory(line)).push_back('\n');
    }

    void writeFunctionHead(Text line, Text parameters, bool isKernel) {
        const size_t open = line.find('(');
        const std::string name = lastWordOf(line.substr(0, open));
        const size_t count = parameters == "void" ? 0 : std::count(parameters.begin(), parameters.end(), ',') + 1;
        const std::string arguments = numbered("a", count);
        if (isKernel)
            kernelParameters_ = parameters;
        else
            define(name + "(" + arguments + ")", name + suffix_ + (count > 0 ? "(here, " : "(here") + arguments + ")");
        text_.append(isKernel ? "INLINE void " + name : line.substr(0, open)).append(suffix_ + "(Here here");
        text_.append(count > 0 ? ", " : "").append(line.substr(open + (count > 0 ? 1 : 5))).push_back('\n');
    }

    void renameEnumeration(Text enumeration) {
        rename(firstWordOf(enumeration.substr(4, enumeration.find('{') - 4)));
        for (size_t at = enumeration.find('{'); at != Text::npos; at = enumeration.find(',', at + 1))
            rename(firstWordOf(enumeration.substr(at)));
    }

    // Only a kernel may declare local memory, and the parts take turns with the chain's.
    static std::string withSharedLocalMemory(Text line) {
        const size_t start = line.find("__local ");
        const size_t open = line.find('[', start);
        if (open == Text::npos || line.find_first_of("*(=", start) < open)
            return std::string(line);
        const std::string type = firstWordOf(line.substr(start + 8));
        const size_t end = line.rfind(']') + 1;
        const std::string sizes(line.substr(open, end - open));
        return std::string(line.substr(0, start)) + "__local " + type + " (*" + lastWordOf(line.substr(0, open)) + ")" +
               sizes.substr(sizes.find(']') + 1) + " = takeLocalMemory(&here, sizeof(" + type + sizes + "))" +
               std::string(line.substr(end));
    }

    // Only the preprocessor can tell the parameters apart. `typedef Problem problem, Type` then names a value's type.
    void writeCaller() {
        using Kind = ChainPart::Kind;
        size_t valueWords = 0;
        for (const ChainPart::Parameter& parameter : part_.parameters)
            valueWords += parameter.words;
        std::string types;
        std::string call = std::string(part_.program.kernel) + suffix_ + "(here";
        size_t index = 0;
        size_t buffers = 0;
        size_t word = 0;
        for (const auto& [kind, words] : part_.parameters) {
            const std::string number = to_string(index++);
            if (kind == Kind::Value)
                types += "typedef a" + number + ", Type" + number + "; ";
            call += kind == Kind::Arena    ? ", here.arena"
                    : kind == Kind::Buffer ? ", (__global void*)buffers[" + to_string(buffers++) + "]"
                    : kind == Kind::Table  ? ", (TABLE void*)(values + " + to_string(valueWords) + ")"
                                           : ", *(TABLE Type" + number + "*)(values + " + to_string(word) + ")";
            word += words;
        }
        define("CALL_EACH(" + numbered("a", index) + ")", "{ " + types + call + "); }");
        define("CALL(list)", "CALL_EACH list");
        text_ += "INLINE void run" + suffix_ +
                 "(Here here, Stage stage, ChainBuffer __local* buffers, TABLE int* values) {\n"
                 "const int slot = GROUP_SIZE < CHAIN_SIZE ? here.item / GROUP_SIZE : 0;\n"
                 "here.group += slot * stage.slotStride;\n"
                 "const bool isIdle = GROUP_SIZE < CHAIN_SIZE && "
                 "(slot >= stage.groupsPerTicket | here.group >= stage.workGroups);\n"
                 "here.unusedMemory += slot * " +
                 to_string(part_.localQuads) +
                 ";\n"
                 "if (isIdle || " +
                 to_string(!awaitsByItself_) +
                 ") { AWAIT_INPUTS; }\n"
                 "if (!isIdle) CALL((" +
                 kernelParameters_ + "))\n}\n";
    }

    const ChainPart& part_;
    std::string suffix_;
    std::string& text_;
    std::set<std::string> macros_;
    std::string kernelParameters_;
    bool awaitsByItself_ = false;
};

} // namespace

ProgramSource chainProgram(const std::vector<ChainPart>& parts, const Defines& defines) {
    std::string text = withIncludes("chain_stage.h") + "#undef OCL4DNN_STATUS_H\n";
    std::string cases;
    for (size_t number = 0; number < parts.size(); ++number) {
        PartWriter(parts[number], number, text).write();
        cases += "case " + to_string(number) + ": run_" + to_string(number) + "(" + numbered("a", 4) + "); break; ";
    }
    text += "#define RUN_PART(part, " + numbered("a", 4) + ") switch (part) { " + cases + "}\n";
    text +=
        "#define BUFFER_PARAMETERS " + numbered("ChainBuffer buffer", MOST_CHAIN_BUFFERS) + "\n#define LIST_BUFFERS";
    for (int buffer = 0; buffer < MOST_CHAIN_BUFFERS; ++buffer)
        text += " buffers[" + to_string(buffer) + "] = buffer" + to_string(buffer) + ";";
    return {"chain", defines, "", std::make_shared<const std::string>(text + "\n")};
}

} // namespace cv::ocl4dnn_ext
