#include "interception.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <memory>

namespace faulty_driver {
namespace {

// Never destroyed, since a program may use OpenCL while it exits.
struct State {
    std::mutex mutex;
    Ledger ledger;
    std::map<void*, Object> objects;
    bool isReplugged = false;
    std::map<cl_device_id, cl_device_id> presentAliases;
    std::map<cl_device_id, std::unique_ptr<cl_device_id>> devicesByAlias;
};

State& state() {
    static auto& only = *new State;
    return only;
}

} // namespace

void* fromLoader(const char* function) {
    static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    return dlsym(loader, function);
}

std::unique_lock<std::mutex> lockDriver() {
    return std::unique_lock(state().mutex);
}

Ledger& ledger() {
    return state().ledger;
}

Object* objectFor(void* handle) {
    const auto object = state().objects.find(handle);
    return object == state().objects.end() ? nullptr : &object->second;
}

void enter(void* handle, const char* kind, size_t bytes) {
    state().objects.try_emplace(handle, Object{kind, bytes});
    addReferences(handle, 1);
    ledger().liveBytes += bytes;
    ledger().peakBytes = std::max(ledger().peakBytes, ledger().liveBytes);
}

void addReferences(void* handle, int change) {
    Object* object = objectFor(handle);
    if (!object) {
        ledger().strayReleases += change < 0 ? 1 : 0;
        return;
    }
    object->references += change;
    ledger().references[object->kind] += change;
    if (object->references == 0) {
        ledger().liveBytes -= object->bytes;
        state().objects.erase(handle);
    }
}

void replug() {
    // The engine never lets go of a device that it has opened, and never uses this one again.
    for (const auto& [handle, object] : state().objects) {
        if (object.kind == "queue")
            REAL(clReleaseCommandQueue)(static_cast<cl_command_queue>(handle));
        else if (object.kind == "program")
            REAL(clReleaseProgram)(static_cast<cl_program>(handle));
    }
    state().objects.clear();
    state().presentAliases.clear();
    state().ledger = {};
    state().isReplugged = true;
}

bool isReplugged() {
    return state().isReplugged;
}

cl_device_id aliasOf(cl_device_id device) {
    cl_device_id& alias = state().presentAliases[device];
    if (!alias && isReplugged()) {
        auto holder = std::make_unique<cl_device_id>(device);
        alias = reinterpret_cast<cl_device_id>(holder.get());
        state().devicesByAlias[alias] = std::move(holder);
    }
    return alias ? alias : device;
}

cl_device_id unaliased(cl_device_id device) {
    const auto known = state().devicesByAlias.find(device);
    return known == state().devicesByAlias.end() ? device : *known->second;
}

cl_program unaliased(cl_program program) {
    const Object* object = objectFor(program);
    return object && object->built ? object->built : program;
}

} // namespace faulty_driver
