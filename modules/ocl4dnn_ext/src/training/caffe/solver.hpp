// What a solver file says: the rate at each iteration, and how gradients change the weights.
#pragma once

#include "parameters.hpp"

namespace cv::ocl4dnn_ext::training {

class Solver {
public:
    // Throws a cv::Exception that names any setting which is wrong, or which we lack.
    explicit Solver(const std::string& file);

    const Message& settings() const { return settings_; }
    int integer(const char* field) const { return integerIn(settings_, field); }
    std::uint64_t seed() const { return static_cast<std::uint64_t>(std::max(settings_.number("random_seed"), 0.0)); }
    int histories() const { return method_ == Method::Adam ? 2 : 1; }

    // How often a policy with steps has lowered the rate.
    int stepsBy(int iteration) const;
    double rateAt(int iteration) const;
    // What updated() takes as the rate. It includes Adam's correction.
    float strideAt(int iteration) const;

    // `learnt` is the weights, then each history. Returns the same, a step later.
    Values updated(const Values& learnt, Value gradient, const Value& stride, const Parameters& parameters,
                   GraphBuilder& builder) const;

private:
    enum class Method : std::uint8_t { Sgd, Nesterov, AdaGrad, RmsProp, Adam };

    std::string name_;
    Message settings_;
    Method method_ = Method::Sgd;
};

} // namespace cv::ocl4dnn_ext::training
