// Chooses a job's configuration: tuning first, then the cost model, and only what has passed the self-check.
#pragma once

#include "target.hpp"

#include <set>

namespace cv::ocl4dnn_ext {

struct Candidate {
    Configuration configuration;
    Origin origin = Origin::CostModel;
};

struct Shortlist {
    std::vector<Candidate> candidates; // best first; a tuned one has its measured time
    std::vector<std::string> notes;    // why stored tuning was passed over
};

// The cost model favours configurations in `inUse`, as each new one is a program to build. Adds its favourite there.
Shortlist shortlistFor(const Job& job, const Target& target, std::set<std::string>& inUse);

struct Choice {
    std::optional<Candidate> candidate; // none if no kernel works
    std::vector<std::string> fallbackReasons;
    std::vector<Buffer> data; // saves packing the checked weights again
};

// What becomes of a candidate that has no stored verdict.
enum class SelfCheck { Run, AssumePassed };

Choice firstThatPasses(const Job& job, const Shortlist& shortlist, Target& target, SelfCheck check = SelfCheck::Run);

// A pass holds for one job. A failure bars the configuration's programs from every job.
std::optional<Verdict> storedVerdict(const Job& job, const Recipe& recipe, const Target& target);
void storeVerdict(const Job& job, const Configuration& configuration, const Verdict& verdict, Target& target);

} // namespace cv::ocl4dnn_ext
