#include "trainer.hpp"

#include "common/error.hpp"
#include "training/caffe/snapshots.hpp"
#include "training/caffe/step_runner.hpp"

#include <ostream>

namespace cv::ocl4dnn_ext::training {
namespace {

std::optional<Message> stateIn(const Message& solver, const char* field, int index) {
    return solver.has(field) ? std::optional(solver.child(field, index)) : std::nullopt;
}

// As in Caffe, a folder or no prefix at all gives the solver file's name.
std::string snapshotPrefix(const TrainingRun& run, const Solver& solver) {
    const std::filesystem::path prefix = pathOf(std::string(solver.settings().text("snapshot_prefix")));
    if (prefix.empty())
        return pathOf(run.solver).replace_extension().string();
    return (std::filesystem::is_directory(prefix) || !prefix.has_filename() ? prefix / pathOf(run.solver).stem()
                                                                            : prefix)
        .string();
}

class Trainer {
public:
    Trainer(const TrainingRun& run, std::ostream& progress)
        : run_(run), progress_(progress), solver_(run.solver), settings_(solver_.settings()),
          prefix_(snapshotPrefix(run, solver_)),
          network_(std::string(settings_.text(settings_.has("net") ? "net" : "train_net")), true,
                   stateIn(settings_, "train_state", 0), run.decode, solver_.seed()),
          parameters_(parametersOf(network_, solver_)), target_(trainingTarget(run.options)), queue_(target_.device) {
        requireWritable(prefix_);
        const StepGraph step = trainingStep(network_, solver_, parameters_);
        const Snapshot start = startingPoint();
        std::vector<StepGraph> testSteps;
        // A layer that only a test has is not stored.
        Parameters borrowed = parameters_;
        for (int index = 0; index < settings_.count("test_iter"); ++index) {
            const std::string file(index < settings_.count("test_net") ? settings_.text("test_net", index)
                                                                       : settings_.text("net"));
            testSteps.push_back(
                testStep(testNetworks_.emplace_back(file, false, stateIn(settings_, "test_state", index), run.decode,
                                                    solver_.seed()),
                         borrowed));
        }
        progress_ << "Preparing the kernels for " << target_.device.identity().name << std::endl;
        runners_.emplace_back(network_, step, run.options, target_);
        for (size_t index = 0; index < testSteps.size(); ++index)
            runners_.emplace_back(testNetworks_[index], testSteps[index], run.options, target_);
        state_ = target_.device.allocate(start.state.size() * sizeof(float));
        queue_.write(state_, 0, state_.bytes, start.state.data());
        queue_.finish();
        iteration_ = saved_ = start.iteration;
    }

    bool train() {
        const int first = iteration_;
        const int last = solver_.integer("max_iter");
        runners_[0].schedule(first, last, [this](int iteration) { return solver_.strideAt(iteration); });
        while (iteration_ < last && !run_.isInterrupted()) {
            float loss = 0;
            try {
                if (isDue("test_interval") && (iteration_ > 0 || flagIn(settings_, "test_initialization")))
                    test();
                loss = step();
            } catch (const BadExample& error) {
                fail(error.err + (iteration_ == saved_ ? "" : ". Resume with --snapshot " + save()));
            }
            require(std::isfinite(loss), format("the loss is %s at iteration %d. Lower base_lr, or set clip_gradients",
                                                std::isnan(loss) ? "NaN" : "infinite", iteration_));
            if (++iteration_; isDue("snapshot"))
                save();
        }
        if (iteration_ < last) {
            const std::string file = save();
            progress_ << "Interrupted. Resume with --snapshot " << file << std::endl;
            return false;
        }
        if (flagIn(settings_, "snapshot_after_train") && (iteration_ != saved_ || iteration_ == first))
            save();
        test();
        return true;
    }

private:
    bool isDue(const char* interval) const {
        return solver_.integer(interval) > 0 && iteration_ % solver_.integer(interval) == 0;
    }

    Snapshot startingPoint() {
        if (!run_.snapshot.empty())
            return readSnapshot(run_.snapshot, parameters_);
        Snapshot start{0, parameters_.initialState(solver_.seed())};
        for (const std::string& file : run_.weights.empty() ? settings_.texts("weights") : std::vector{run_.weights})
            for (const std::string& layer : loadWeights(file, parameters_, start.state))
                progress_ << "'" << file << "' has no weights for the layer '" << layer << "'\n";
        return start;
    }

    // Returns the loss.
    float step() {
        timer_.start();
        const std::vector<float> figures = runners_[0].run(state_);
        timer_.stop();
        losses_.push_back(figures[0]);
        if (losses_.size() > static_cast<size_t>(solver_.integer("average_loss")))
            losses_.pop_front();
        if (!isDue("display"))
            return figures[0];
        progress_ << format("Iteration %d of %d: loss %.6g", iteration_, solver_.integer("max_iter"),
                            std::accumulate(losses_.begin(), losses_.end(), 0.0) / static_cast<double>(losses_.size()));
        for (size_t index = 1; index < figures.size(); ++index)
            if (const std::string& name = runners_[0].figureNames()[index - 1]; name != "loss")
                progress_ << format(", %s %.6g", name.c_str(), figures[index]);
        progress_ << format(", rate %.6g, %.3f ms a step", solver_.rateAt(iteration_),
                            timer_.getTimeMilli() / static_cast<double>(timer_.getCounter()))
                  << std::endl;
        timer_.reset();
        return figures[0];
    }

    // Each starts at its first example, so that it gives the same figures in a resumed run.
    void test() {
        for (size_t number = 1; number < runners_.size(); ++number) {
            StepRunner& runner = runners_[number];
            const auto batches = static_cast<int>(settings_.number("test_iter", static_cast<int>(number - 1)));
            std::vector<double> sums(runner.figureNames().size());
            runner.schedule(0, batches);
            for (int batch = 0; batch < batches; ++batch) {
                if (run_.isInterrupted())
                    return;
                const std::vector<float> figures = runner.run(state_);
                std::transform(sums.begin(), sums.end(), figures.begin() + 1, sums.begin(), std::plus<>());
            }
            progress_ << "Test " << (runners_.size() > 2 ? std::to_string(number) + " " : "") << "at iteration "
                      << iteration_;
            for (size_t index = 0; index < sums.size(); ++index)
                progress_ << format("%c %s %.6g", index == 0 ? ':' : ',', runner.figureNames()[index].c_str(),
                                    sums[index] / batches);
            progress_ << std::endl;
        }
    }

    // Returns the file to resume from.
    std::string save() {
        Snapshot snapshot{iteration_, std::vector<float>(parameters_.stateCount())};
        queue_.read(state_, 0, state_.bytes, snapshot.state.data());
        queue_.finish();
        require(
            std::all_of(snapshot.state.begin(), snapshot.state.end(), [](float each) { return std::isfinite(each); }),
            format("some weights are NaN or infinite at iteration %d. Lower base_lr, or set clip_gradients",
                   iteration_));
        const std::string stem = prefix_ + "_iter_" + std::to_string(iteration_);
        writeSnapshot(stem, snapshot, solver_.stepsBy(iteration_), parameters_);
        saved_ = iteration_;
        progress_ << "Wrote " << stem << ".caffemodel" << std::endl;
        return stem + ".solverstate";
    }

    const TrainingRun& run_;
    std::ostream& progress_;
    Solver solver_;
    Message settings_;
    std::string prefix_;
    Network network_;
    std::deque<Network> testNetworks_;
    Parameters parameters_;
    Target target_;
    Queue queue_;
    Buffer state_;
    std::deque<StepRunner> runners_; // training's, then each test's
    int iteration_ = 0;              // so many steps are done
    int saved_ = 0;
    std::deque<float> losses_;
    TickMeter timer_;
};

} // namespace

bool train(const TrainingRun& run, std::ostream& progress) {
    return Trainer(run, progress).train();
}

} // namespace cv::ocl4dnn_ext::training
