// Thin owners of OpenCL objects. Only this folder's .cpp files see the OpenCL headers.
#pragma once

#include "device_identity.hpp"
#include "pinned_pool.hpp"
#include "program_store.hpp"

#include <functional>
#include <memory>
#include <stdexcept>
#include <variant>

namespace cv::ocl4dnn_ext {

class Crew;

// A failed OpenCL call.
class DeviceError : public std::runtime_error {
public:
    DeviceError(const std::string& message, bool lacksMemory) : runtime_error(message), lacksMemory_(lacksMemory) {}
    bool lacksMemory() const { return lacksMemory_; }

private:
    bool lacksMemory_;
};

struct Buffer {
    struct Handle;
    std::shared_ptr<Handle> handle;
    size_t bytes = 0;
};

// A kernel with its arguments set, ready to launch.
struct Kernel {
    struct Handle;
    std::shared_ptr<Handle> handle;
    // Launches in a row, each with its number as its global offset.
    int repeats = 1;
    // Or else launches that share out its work-groups. The program must define LAUNCHED_IN_PARTS.
    int parts = 1;
};

// Stands for the buffer that holds every tensor, which setArena() names.
struct Arena {};

using KernelArgument = std::variant<Arena, Buffer, Bytes>;

// A Buffer with no handle is a null pointer. Launches that are queued already keep the arguments that they had.
void setArguments(const Kernel& kernel, const std::vector<KernelArgument>& arguments);
// Lets go of the buffers among its arguments, which must be set again before its next launch.
void forgetBuffers(const Kernel& kernel);
// The kernel does not keep it alive, so that plans which are not running hold on to no arena.
void setArena(const Kernel& kernel, const Buffer& arena);

// One device with its context. Thread-safe. It lives as long as the process, so that no Net can outlast it.
class Device {
public:
    struct State;
    explicit Device(std::unique_ptr<State> state);
    ~Device();

    const DeviceIdentity& identity() const;
    // As the driver reports them; probeAbilities() adds the rest.
    const DeviceTraits& reportedTraits() const;
    bool hasExtension(std::string_view name) const;
    // The wavefront or warp size, or zero if the driver does not tell.
    int reportedSubgroupWidth() const;
    // Without one, as on an FPGA board, only a bundle's programs can run.
    bool hasCompiler() const;
    // Whether it knows a buffer to be initialized only after one write to all of it.
    bool forgetsPartialWrites() const;

    Buffer allocate(size_t bytes);
    // A read-only buffer that is shared by all who ask for `key` while it lives.
    Buffer share(const std::string& key, const std::function<Bytes()>& contents);
    bool isShared(const std::string& key);
    // Host memory that the device copies to and from at full speed.
    std::shared_ptr<unsigned char> allocatePinned(size_t bytes);
    // While anyone holds this, pinned memory that is freed is used again.
    std::shared_ptr<PinnedPool> pinnedPool();
    // Threads that prepare the device's plans and memory. They last while anyone holds this.
    std::shared_ptr<Crew> crew() const;

    // The program is built once, and its macro GROUP_SIZE gives the size of a work-group.
    Kernel makeKernel(const ProgramSource& source, const ProgramStore& cache, size_t workGroups,
                      const std::vector<KernelArgument>& arguments);
    size_t localBytesOf(const Kernel& kernel) const;
    // The built program, as a bundle stores it.
    Bytes binaryOf(const ProgramSource& source, const ProgramStore& cache);

    const State& state() const { return *state_; }

private:
    std::unique_ptr<State> state_;
};

} // namespace cv::ocl4dnn_ext
