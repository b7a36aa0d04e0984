#include "command_line.hpp"
#include "commands.hpp"

#include "apps/preload/environment.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <iostream>

namespace tool {
namespace {

namespace fs = std::filesystem;

fs::path preloadLibrary() {
    Dl_info module{};
    dladdr(reinterpret_cast<void*>(&ocl4dnnMain), &module);
    fs::path library = fs::canonical(module.dli_fname).replace_filename(OCL4DNN_PRELOAD_LIBRARY);
    if (!fs::exists(library))
        throw std::runtime_error("the installation is incomplete: it lacks " + library.string());
    return library;
}

// What was there stays first: a sanitizer's runtime insists on that.
void appendToList(const char* variable, const std::string& entry) {
    const char* list = std::getenv(variable);
    setenv(variable, (list && *list ? list + (':' + entry) : entry).c_str(), 1);
}

void addToPreload(const fs::path& library) {
    if (library.string().find(':') != std::string::npos)
        throw std::runtime_error("cannot preload " + library.string() + ", because its path has a colon");
    // LD_PRELOAD splits at spaces too, and LD_LIBRARY_PATH does not.
    const bool hasSpace = library.string().find(' ') != std::string::npos;
    if (hasSpace)
        appendToList("LD_LIBRARY_PATH", library.parent_path());
    appendToList("LD_PRELOAD", hasSpace ? library.filename() : library);
}

} // namespace

int runProgram(const std::vector<std::string>& command, bool strict) {
    if (command.empty())
        throw std::runtime_error("name a program: ocl4dnn run -- PROGRAM ARGS");
    addToPreload(preloadLibrary());
    setenv(preload::launchedProcessVariable, std::to_string(getpid()).c_str(), 1);
    if (strict)
        setenv(preload::strictVariable, "1", 1);

    std::vector<std::string> words = command;
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments.front(), arguments.data());

    const int error = errno;
    std::cerr << "ocl4dnn: cannot run " << command.front() << ": " << std::strerror(error) << '\n';
    return error == ENOENT ? 127 : 126; // as a shell does
}

} // namespace tool
