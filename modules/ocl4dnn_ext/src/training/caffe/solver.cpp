#include "solver.hpp"

#include "common/error.hpp"
#include "layers.hpp"
#include "readers/caffe/caffe_text.hpp"

namespace cv::ocl4dnn_ext::training {
namespace {

Expression x(int input = 0) {
    return Expression::input(input);
}

Value forEachWeight(float Parameter::*factor, const Parameters& parameters, GraphBuilder& builder) {
    std::vector<float> factors(parameters.learntCount());
    for (const Parameter& parameter : parameters.all())
        if (parameter.isLearnt())
            std::fill_n(factors.begin() + parameter.offset, parameter.count(), parameter.*factor);
    return builder.constant({parameters.learntCount()}, std::move(factors));
}

} // namespace

Solver::Solver(const std::string& file)
    : name_("'" + file + "'"), settings_(caffe::parsedSolver(LoadedFile(file).view())) {
    const auto needs = [&](bool condition, const std::string& what) { require(condition, name_ + " needs " + what); };
    const std::map<std::string, Method> methods{{"SGD", Method::Sgd},
                                                {"NESTEROV", Method::Nesterov},
                                                {"ADAGRAD", Method::AdaGrad},
                                                {"RMSPROP", Method::RmsProp},
                                                {"ADAM", Method::Adam}};
    const std::string type(settings_.text(settings_.has("solver_type") ? "solver_type" : "type"));
    const auto method = methods.find(toUpperCase(type));
    needs(method != methods.end(), "the type SGD, Nesterov, AdaGrad, RMSProp or Adam, not '" + type + "'");
    method_ = method->second;
    needs(settings_.has("net") != settings_.has("train_net"), "either a net or a train_net");
    needs(settings_.has("max_iter") && integer("max_iter") >= 0, "a max_iter of 0 or more");
    needs(settings_.has("base_lr"), "a base_lr");
    needs(integer("iter_size") == 1, "an iter_size of 1. Raise the batch_size instead");
    needs(integer("average_loss") >= 1, "an average_loss of 1 or more");
    needs(settings_.text("snapshot_format") != "HDF5", "the snapshot_format BINARYPROTO, not HDF5");
    needs(settings_.text("regularization_type") == "L2" || settings_.text("regularization_type") == "L1",
          "the regularization_type L2 or L1");
    needs(settings_.text("lr_policy") != "step" || integer("stepsize") > 0, "a positive stepsize");
    needs((method_ != Method::AdaGrad && method_ != Method::RmsProp) || settings_.number("momentum") == 0,
          "a momentum of 0 for " + type);
    const int tests = settings_.count("test_iter");
    needs(tests == settings_.count("test_net") || (tests > settings_.count("test_net") && settings_.has("net")),
          "one test_iter for each test_net");
    needs(!settings_.has("test_state") || settings_.count("test_state") == tests, "one test_state for each test_iter");
    for (const double batches : settings_.numbers("test_iter"))
        needs(batches > 0 && integer("test_interval") > 0, "a positive test_iter and test_interval");
    rateAt(0);
}

int Solver::stepsBy(int iteration) const {
    if (settings_.text("lr_policy") == "step")
        return iteration / integer("stepsize");
    const std::vector<double> steps = settings_.numbers("stepvalue");
    return static_cast<int>(std::count_if(steps.begin(), steps.end(), [&](double step) { return step <= iteration; }));
}

double Solver::rateAt(int iteration) const {
    const std::string_view policy = settings_.text("lr_policy");
    const double base = settings_.number("base_lr");
    const double gamma = settings_.number("gamma");
    const double power = settings_.number("power");
    if (policy == "fixed")
        return base;
    if (policy == "step" || policy == "multistep")
        return base * std::pow(gamma, stepsBy(iteration));
    if (policy == "exp")
        return base * std::pow(gamma, iteration);
    if (policy == "inv")
        return base * std::pow(1 + gamma * iteration, -power);
    if (policy == "poly")
        return base * std::pow(1 - 1.0 * iteration / std::max(integer("max_iter"), 1), power);
    if (policy == "sigmoid")
        return base / (1 + std::exp(-gamma * (iteration - integer("stepsize"))));
    fail(name_ + " needs the lr_policy fixed, step, multistep, exp, inv, poly or sigmoid, not '" + std::string(policy) +
         "'");
}

float Solver::strideAt(int iteration) const {
    const auto filled = [&](const char* decay) { return 1 - std::pow(settings_.number(decay), iteration + 1); };
    return static_cast<float>(rateAt(iteration) *
                              (method_ == Method::Adam ? std::sqrt(filled("momentum2")) / filled("momentum") : 1));
}

Values Solver::updated(const Values& learnt, Value gradient, const Value& stride, const Parameters& parameters,
                       GraphBuilder& builder) const {
    const auto setting = [&](const char* field) { return floatIn(settings_, field); };
    const Value& weights = learnt[0];
    if (const float limit = setting("clip_gradients"); limit >= 0) {
        const Value squares = totalOf(builder.elementwise(x() * x(), {gradient}), builder);
        gradient = builder.elementwise(ifLess(limit * limit, x(1), x() * limit / apply(Function::Sqrt, {x(1)}), x()),
                                       {gradient, squares});
    }
    if (const float decay = setting("weight_decay"); decay != 0) {
        const Expression sign = apply(Function::Less, {0.0F, x(1)}) - apply(Function::Less, {x(1), 0.0F});
        gradient =
            builder.elementwise(x() + (settings_.text("regularization_type") == "L2" ? x(1) : sign) * x(2) * decay,
                                {gradient, weights, forEachWeight(&Parameter::decayFactor, parameters, builder)});
    }
    const Value rates = forEachWeight(&Parameter::rateFactor, parameters, builder);
    const auto atRate = [&](const Value& direction) {
        return builder.elementwise(x() * x(1) * x(2), {direction, rates, stride});
    };
    const auto blended = [&](const Value& history, float kept, const Expression& term, const Value& source) {
        return builder.elementwise(x(1) * kept + term, {source, history});
    };
    const float momentum = setting("momentum");
    if (method_ == Method::Sgd || method_ == Method::Nesterov) {
        const Value velocity = blended(learnt[1], momentum, x(), atRate(gradient));
        return {method_ == Method::Sgd ? builder.elementwise(x() - x(1), {weights, velocity})
                                       : builder.elementwise(x() - (x(1) * (1 + momentum) - x(2) * momentum),
                                                             {weights, velocity, learnt[1]}),
                velocity};
    }
    const bool isAdam = method_ == Method::Adam;
    const float kept = method_ == Method::AdaGrad ? 1 : setting(isAdam ? "momentum2" : "rms_decay");
    const Value squares =
        blended(learnt.back(), kept, x() * x() * (method_ == Method::AdaGrad ? 1 : 1 - kept), gradient);
    const Value mean = isAdam ? blended(learnt[1], momentum, x() * (1 - momentum), gradient) : gradient;
    const Value direction =
        builder.elementwise(x() / (apply(Function::Sqrt, {x(1)}) + setting("delta")), {mean, squares});
    const Value next = builder.elementwise(x() - x(1), {weights, atRate(direction)});
    return isAdam ? Values{next, mean, squares} : Values{next, squares};
}

} // namespace cv::ocl4dnn_ext::training
