#include "build_options.hpp"
#include "common/crew.hpp"
#include "opencl.hpp"
#include "pinned_memory.hpp"
#include "warpgroups.hpp"

#include <algorithm>
#include <future>

namespace cv::ocl4dnn_ext {
namespace {

std::optional<cl::Program> buildFromBinary(const Device::State& state, const Bytes& binary,
                                           const std::string& options) {
    try {
        cl::Program program(state.context, {state.device}, cl::Program::Binaries{binary});
        program.build({state.device}, options.c_str());
        return program;
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

std::string firstErrorIn(const cl::BuildError& error) {
    const std::string log = error.getBuildLog().empty() ? "" : trimmed(error.getBuildLog().front().second);
    if (log.empty())
        return errorFrom(error).what();
    const size_t start = log.find("error") == std::string::npos ? 0 : log.find("error");
    return log.substr(start, std::min<size_t>(log.find('\n', start) - start, 200));
}

cl::Program build(const Device::State& state, const ProgramSource& source, const ProgramStore& cache) {
    if (!state.hasCompiler)
        throw DeviceError("the device has no compiler, and no bundle holds this kernel. Add it with `ocl4dnn bundle`",
                          false);
    const std::string options = buildOptions(state, source.defines);
    if (const std::optional<Bytes> binary = state.cachesOwnPrograms ? std::nullopt : cache.load(source.key()))
        if (const std::optional<cl::Program> program = buildFromBinary(state, *binary, options))
            return *program;

    cl::Program program(state.context, source.text());
    try {
        program.build({state.device}, options.c_str());
        if (hidesHopperInstructions(source.defines)) {
            const cl::Program::Binaries ptx{withHopperInstructions(program.getInfo<CL_PROGRAM_BINARIES>().at(0))};
            program = cl::Program(state.context, {state.device}, ptx);
            program.build({state.device}, options.c_str());
        }
    } catch (const cl::BuildError& error) {
        throw DeviceError("the build failed: " + firstErrorIn(error), errorFrom(error).lacksMemory());
    }
    if (!state.cachesOwnPrograms)
        cache.store(source.key(), program.getInfo<CL_PROGRAM_BINARIES>().at(0));
    return program;
}

cl::Program loadBundled(const Device::State& state, const ProgramSource& source, const PrebuiltProgram& prebuilt) {
    if (const auto program = buildFromBinary(state, prebuilt.binary, buildOptions(state, source.defines)))
        return *program;
    throw DeviceError("the driver refuses the bundle's binary, which was made for " + prebuilt.driver +
                          ". Make a new bundle with `ocl4dnn bundle`",
                      false);
}

// A bundle's binary is kept apart from every other, since only the self-check says that it computes the same.
cl::Program programFor(Device::State& state, const ProgramSource& source, const ProgramStore& cache) {
    const std::optional<PrebuiltProgram> prebuilt = cache.prebuilt(source);
    const std::string key = source.key() + (prebuilt ? prebuilt->origin : "");
    std::unique_lock lock(state.programMutex);
    state.programIsMade.wait(lock, [&] { return state.programsInTheMaking.count(key) == 0; });
    if (const cl::Program* known = state.programs.find(key))
        return *known;
    state.programsInTheMaking.insert(key);
    lock.unlock();
    std::packaged_task<cl::Program()> make(
        [&] { return prebuilt ? loadBundled(state, source, *prebuilt) : build(state, source, cache); });
    make();
    lock.lock();
    state.programsInTheMaking.erase(key);
    state.programIsMade.notify_all();
    return state.programs.put(key, make.get_future().get());
}

template <typename Pool>
std::shared_ptr<Pool> heldOrNew(std::weak_ptr<Pool>& held, std::mutex& mutex) {
    const std::lock_guard lock(mutex);
    std::shared_ptr<Pool> pool = held.lock();
    if (!pool)
        held = pool = std::make_shared<Pool>();
    return pool;
}

} // namespace

DeviceError errorFrom(const cl::Error& error) {
    const bool lacksMemory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY ||
                             error.err() == CL_INVALID_BUFFER_SIZE;
    return {std::string(error.what()) + " failed with OpenCL error " + std::to_string(error.err()) +
                (lacksMemory ? ", out of memory" : ""),
            lacksMemory};
}

void setArguments(const Kernel& kernel, const std::vector<KernelArgument>& arguments) {
    kernel.handle->buffers.clear();
    kernel.handle->arenaArguments.clear();
    withOpenCl([&] {
        for (cl_uint index = 0; index < arguments.size(); ++index) {
            if (const auto* buffer = std::get_if<Buffer>(&arguments[index])) {
                kernel.handle->kernel.setArg(index, buffer->handle ? buffer->handle->buffer : cl::Buffer());
                kernel.handle->buffers.push_back(*buffer);
            } else if (const auto* bytes = std::get_if<Bytes>(&arguments[index])) {
                kernel.handle->kernel.setArg(index, bytes->size(), bytes->data());
            } else {
                kernel.handle->arenaArguments.push_back(index);
            }
        }
    });
}

void forgetBuffers(const Kernel& kernel) {
    kernel.handle->buffers.clear();
}

void setArena(const Kernel& kernel, const Buffer& arena) {
    withOpenCl([&] {
        for (const cl_uint index : kernel.handle->arenaArguments)
            kernel.handle->kernel.setArg(index, arena.handle->buffer);
    });
}

Device::Device(std::unique_ptr<State> state) : state_(std::move(state)) {
    if (state_->device() != nullptr)
        state_->hasCompiler = state_->device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0;
}

Device::~Device() = default;

const DeviceIdentity& Device::identity() const {
    return state_->identity;
}

const DeviceTraits& Device::reportedTraits() const {
    return state_->traits;
}

bool Device::hasExtension(std::string_view name) const {
    return state_->extensions.find(" " + std::string(name) + " ") != std::string::npos;
}

int Device::reportedSubgroupWidth() const {
    return state_->subgroupWidth;
}

bool Device::hasCompiler() const {
    return state_->hasCompiler;
}

bool Device::forgetsPartialWrites() const {
    return state_->forgetsPartialWrites;
}

Buffer Device::allocate(size_t bytes) {
    return withOpenCl([&] {
        return Buffer{std::make_shared<Buffer::Handle>(Buffer::Handle{{state_->context, CL_MEM_READ_WRITE, bytes}}),
                      bytes};
    });
}

Buffer Device::share(const std::string& key, const std::function<Bytes()>& contents) {
    std::unique_lock lock(state_->bufferMutex);
    state_->bufferIsMade.wait(lock, [&] { return state_->buffersInTheMaking.count(key) == 0; });
    auto& known = state_->sharedBuffers;
    if (const auto entry = known.find(key); entry != known.end())
        if (std::shared_ptr<Buffer::Handle> handle = entry->second.first.lock())
            return {std::move(handle), entry->second.second};
    for (auto entry = known.begin(); entry != known.end();)
        entry = entry->second.first.expired() ? known.erase(entry) : std::next(entry);

    // Packing takes long, and other threads may pack other weights meanwhile.
    state_->buffersInTheMaking.insert(key);
    lock.unlock();
    std::packaged_task<Buffer()> upload([&] {
        const Bytes bytes = contents();
        // An explicit write makes a driver that allocates lazily fail here, and not in some later frame.
        Buffer buffer = allocate(bytes.size());
        withOpenCl(
            [&] { state_->queue.enqueueWriteBuffer(buffer.handle->buffer, CL_TRUE, 0, bytes.size(), bytes.data()); });
        withOpenCl([&] { state_->queue.finish(); });
        return buffer;
    });
    upload();
    lock.lock();
    state_->buffersInTheMaking.erase(key);
    state_->bufferIsMade.notify_all();
    Buffer buffer = upload.get_future().get();
    known[key] = {buffer.handle, buffer.bytes};
    return buffer;
}

bool Device::isShared(const std::string& key) {
    const std::lock_guard lock(state_->bufferMutex);
    const auto entry = state_->sharedBuffers.find(key);
    return entry != state_->sharedBuffers.end() && !entry->second.first.expired();
}

std::shared_ptr<unsigned char> Device::allocatePinned(size_t bytes) {
    const std::shared_ptr<PinnedPool> pool = pinnedPool();
    PinnedPool::Block block = pool->take(bytes);
    if (!block.memory)
        block.memory = newPinnedMemory(*this, block.bytes);
    return {block.memory.get(), [block, owner = std::weak_ptr(pool)](unsigned char* /*memory*/) mutable {
                if (const std::shared_ptr<PinnedPool> kept = owner.lock())
                    kept->giveBack(block);
                block = {};
            }};
}

std::shared_ptr<PinnedPool> Device::pinnedPool() {
    return heldOrNew(state_->pinnedPool, state_->poolMutex);
}

std::shared_ptr<Crew> Device::crew() const {
    return heldOrNew(state_->crew, state_->poolMutex);
}

Kernel Device::makeKernel(const ProgramSource& source, const ProgramStore& cache, size_t workGroups,
                          const std::vector<KernelArgument>& arguments) {
    return withOpenCl([&] {
        auto handle = std::make_shared<Kernel::Handle>();
        const cl::Program program = programFor(*state_, source, cache);
        {
            const std::lock_guard lock(state_->programMutex);
            handle->kernel = cl::Kernel(program, std::string(source.kernel).c_str());
        }
        handle->workGroups = workGroups;
        handle->groupSize = source.defines[source.defines["CHAIN_SIZE"] != 0 ? "CHAIN_SIZE" : "GROUP_SIZE"];
        setArguments({handle}, arguments);
        return Kernel{handle};
    });
}

size_t Device::localBytesOf(const Kernel& kernel) const {
    return withOpenCl([&] { return kernel.handle->kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(state_->device); });
}

Bytes Device::binaryOf(const ProgramSource& source, const ProgramStore& cache) {
    if (const std::optional<PrebuiltProgram> prebuilt = cache.prebuilt(source))
        return prebuilt->binary;
    return withOpenCl([&] { return programFor(*state_, source, cache).getInfo<CL_PROGRAM_BINARIES>().at(0); });
}

} // namespace cv::ocl4dnn_ext
