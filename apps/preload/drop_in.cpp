#include "drop_in.hpp"

#include "shadowed_net.hpp"

#include <opencv2/ocl4dnn_ext/private.hpp>

#include <filesystem>

#include <mutex>
#include <utility>

namespace preload {

using cv::dnn::Net;

// Copies of a Net share one private state, which alone tells Nets apart and says when the last copy has gone.
std::weak_ptr<void> identityOf(const Net& net);
void disown(Net& net);

// An explicit instantiation may name a private member.
template <auto state>
struct NetState {
    friend std::weak_ptr<void> identityOf(const Net& net) { return net.*state; }

    friend void disown(Net& net) { net.*state = {cv::Ptr<char>(), (net.*state).get()}; }
};
template struct NetState<&Net::impl>;

namespace {

thread_local bool isInside = false;
thread_local size_t hookedCalls = 0;

class Inside {
public:
    Inside() { isInside = true; }
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { isInside = false; }
};

void warnIfModelsAreHidden() {
    const size_t before = hookedCalls;
    cv::dnn::Model(Net()).setPreferableTarget(cv::dnn::DNN_TARGET_CPU);
    if (hookedCalls == before)
        sayOnce("could not take the Model classes over: this OpenCV binds its own calls early (-Bsymbolic). Nets that "
                "the program runs itself are taken over");
}

Net readOurselves(const DropIn::Source& source) {
    using cv::ocl4dnn_ext::detail::readForCpu;
    const Net net = *source.file != 0
                        ? readForCpu(source.file, source.configFile, source.framework)
                        : readForCpu(source.framework, std::vector<uchar>(source.bytes, source.bytes + source.size),
                                     source.configBytes ? *source.configBytes : std::vector<uchar>());
    sayOnce("reading a model that OpenCV refuses. It is slow unless the program asks for DNN_TARGET_OPENCL");
    return net;
}

class ShadowingDropIn final : public DropIn {
public:
    bool wantsCall() override {
        ++hookedCalls;
        return !isInside;
    }

    void setPreferableBackend(Net& net, int backend) override {
        const Inside inside;
        shadowed(net).setBackend(backend);
    }

    void setPreferableTarget(Net& net, int target) override {
        const Inside inside;
        shadowed(net).setTarget(target);
    }

    void setInput(Net& net, cv::InputArray blob, const cv::String& name, double scale,
                  const cv::Scalar& mean) override {
        const Inside inside;
        Net& runner = shadowed(net).current();
        if (!cv::ocl4dnn_ext::detail::trySetInput(runner, blob, name, scale, mean))
            runner.setInput(blob, name, scale, mean);
    }

    cv::Mat forward(Net& net, const cv::String& layer) override {
        cv::Mat blob;
        run(net, [&](Net& runner) { blob = runner.forward(layer); });
        return blob;
    }

    void forward(Net& net, cv::OutputArrayOfArrays blobs, const cv::String& layer) override {
        forwardInto(net, blobs, layer);
    }

    void forward(Net& net, cv::OutputArrayOfArrays blobs, const Names& layers) override {
        forwardInto(net, blobs, layers);
    }

    void forward(Net& net, std::vector<std::vector<cv::Mat>>& blobs, const Names& layers) override {
        run(net, [&](Net& runner) { runner.forward(blobs, layers); });
    }

    int64 getPerfProfile(Net& net, std::vector<double>& timings) override {
        const Inside inside;
        return shadowed(net).getPerfProfile(timings);
    }

    Net read(const Source& source, Net (*stock)(const void* call), const void* call) override {
        const Inside inside;
        Net net;
        try {
            net = stock(call);
        } catch (const cv::Exception&) {
            return readOurselves(source);
        }
        shadowed(net).setSource({*source.file != 0 ? std::filesystem::absolute(source.file).string() : "",
                                 source.framework,
                                 {source.bytes, source.bytes + source.size}});
        return net;
    }

    void beforeChange(Net& net) override {
        const Inside inside;
        shadowed(net).dropShadow();
    }

private:
    using Nets = std::map<std::weak_ptr<void>, ShadowedNet, std::owner_less<>>;

    void run(Net& net, const std::function<void(Net&)>& forward) {
        const Inside inside;
        shadowed(net).run(forward);
    }

    template <typename Layers>
    void forwardInto(Net& net, cv::OutputArrayOfArrays blobs, const Layers& layers) {
        run(net, [&](Net& runner) {
            if (!cv::ocl4dnn_ext::detail::tryForward(runner, blobs, layers))
                runner.forward(blobs, layers);
        });
    }

    ShadowedNet& shadowed(const Net& net) {
        std::call_once(checkedModels_, warnIfModelsAreHidden);
        Nets gone; // Freeing device memory can be slow, so it happens after the unlock.
        const std::lock_guard lock(mutex_);
        for (auto entry = nets_.begin(); entry != nets_.end();)
            if (const auto current = entry++; current->first.expired())
                gone.insert(nets_.extract(current));
        Net borrowed = net;
        disown(borrowed);
        return nets_.try_emplace(identityOf(net), borrowed).first->second;
    }

    std::once_flag checkedModels_;
    std::mutex mutex_;
    Nets nets_;
};

} // namespace
} // namespace preload

preload::DropIn* ocl4dnnDropIn() {
    // Never destroyed: the program's global Nets may outlive this library's, and the driver may be gone by then.
    static auto* const dropIn = new preload::ShadowingDropIn;
    return dropIn;
}
