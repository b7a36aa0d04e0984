#include "support/comparison.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <sstream>
#include <tuple>
#include <vector>

namespace support {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int rowLength = 7;

template <typename... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream stream;
    stream.precision(8);
    (stream << ... << parts);
    return stream.str();
}

cv::Mat continuous(const cv::Mat& tensor) {
    return tensor.isContinuous() ? tensor : tensor.clone();
}

bool holdsIntegers(const cv::Mat& tensor) {
    return !tensor.empty() && tensor.depth() != CV_32F && tensor.depth() != CV_64F && tensor.depth() != CV_16F;
}

cv::Mat asFloats(const cv::Mat& tensor) {
    cv::Mat floats;
    tensor.convertTo(floats, CV_64F);
    return floats;
}

//! Why the two continuous blobs cannot be compared value by value; empty if they can.
std::string incomparable(const cv::Mat& actual, const cv::Mat& expected) {
    if (expected.empty() || actual.size != expected.size)
        return text("the shape is [", actual.size, "], not [", expected.size, "]");
    if (actual.type() != CV_32F || expected.type() != CV_32F)
        return text("the types are ", cv::typeToString(actual.type()), " and ", cv::typeToString(expected.type()));
    for (size_t i = 0; i < expected.total(); ++i) {
        const float value = actual.ptr<float>()[i];
        const float reference = expected.ptr<float>()[i];
        if (value != reference && !(std::isfinite(value) && std::isfinite(reference)))
            return text("element ", i, " is ", value, ", and ", reference, " in the reference");
    }
    return {};
}

struct Detection {
    int row = 0;
    int label = 0;
    double score = 0;
    cv::Vec4d box;
    //! The same detection on the other side.
    const Detection* partner = nullptr;
    bool excused = false;
};
using Detections = std::vector<Detection>;

std::string describe(const Detection& detection) {
    return text("row ", detection.row, " (label ", detection.label, ", score ", detection.score, ", box ",
                detection.box, ")");
}

bool isPadding(const float* row) {
    return std::all_of(row, row + rowLength, [](float value) { return value == 0; });
}

//! Deals a blob's rows out to `images`, and says what is wrong with their packing, if anything.
std::string splitByImage(const cv::Mat& blob, int keepTopK, std::vector<Detections>& images) {
    const int rows = static_cast<int>(blob.total() / rowLength);
    images.resize(rows / keepTopK);
    float lastImage = 0;
    bool padded = false;
    for (int index = 0; index < rows; ++index) {
        const float* row = blob.ptr<float>() + static_cast<size_t>(index) * rowLength;
        if (isPadding(row)) {
            padded = true;
            continue;
        }
        if (padded)
            return text("row ", index, " follows a row of zeros");
        if (row[0] < lastImage || row[0] >= static_cast<float>(images.size()) || row[0] != std::floor(row[0]))
            return text("row ", index, " is of image ", row[0], ", after image ", lastImage, " of ", images.size());
        if (row[1] != std::floor(row[1]))
            return text("row ", index, " has the label ", row[1]);
        lastImage = row[0];
        Detections& image = images[static_cast<size_t>(row[0])];
        if (static_cast<int>(image.size()) == keepTopK)
            return text("image ", row[0], " has more than ", keepTopK, " rows");
        image.push_back({index, cv::saturate_cast<int>(row[1]), row[2], {row[3], row[4], row[5], row[6]}});
    }
    return {};
}

//! Compares the detections of one image.
class ImageComparison {
public:
    ImageComparison(const DetectionRules& rules, int image, Accuracy accuracy)
        : rules_(rules), image_(image), accuracy_(accuracy), tolerance_(tolerance(accuracy)) {}

    Comparison run(Detections& actual, Detections& expected) const {
        const double error = pairUp(actual, expected);
        // One excused row can suppress or release another, so excuses spread until nothing changes.
        for (bool spreading = true; spreading;) {
            spreading = excuseRows(actual, expected);
            spreading = excuseRows(expected, actual) || spreading;
        }
        for (const Detection& detection : expected)
            if (!detection.partner && !detection.excused)
                return {text("the reference's ", describe(detection), " is missing", nearest(detection, actual)),
                        error};
        for (const Detection& detection : actual)
            if (!detection.partner && !detection.excused)
                return {text(describe(detection), " is not in the reference", nearest(detection, expected)), error};
        return {accuracy_ == Accuracy::Fp32 ? misplacedRow(actual) : "", error};
    }

private:
    static double distance(const Detection& a, const Detection& b) {
        if (a.label != b.label)
            return infinity;
        double largest = std::abs(a.score - b.score);
        for (int i = 0; i < 4; ++i)
            largest = std::max(largest, std::abs(a.box[i] - b.box[i]));
        return largest;
    }

    static std::string nearest(const Detection& detection, const Detections& others) {
        const auto found = std::min_element(others.begin(), others.end(), [&](const Detection& a, const Detection& b) {
            return distance(detection, a) < distance(detection, b);
        });
        return found == others.end() ? "" : "; the nearest is " + describe(*found);
    }

    //! Pairs the closest rows first, and returns the widest distance within a pair.
    double pairUp(Detections& actual, Detections& expected) const {
        std::vector<std::tuple<double, Detection*, Detection*>> pairs;
        for (Detection& a : actual)
            for (Detection& e : expected)
                if (distance(a, e) <= tolerance_)
                    pairs.emplace_back(distance(a, e), &a, &e);
        std::sort(pairs.begin(), pairs.end());
        double widest = 0;
        for (const auto& [gap, a, e] : pairs) {
            if (a->partner || e->partner)
                continue;
            a->partner = e;
            e->partner = a;
            widest = gap;
        }
        return widest;
    }

    bool near(double a, double b) const { return std::abs(a - b) <= tolerance_; }

    double area(const cv::Vec4d& box) const {
        const double edge = rules_.normalizedBoxes ? 0 : 1;
        return box[2] < box[0] || box[3] < box[1] ? 0 : (box[2] - box[0] + edge) * (box[3] - box[1] + edge);
    }

    double overlap(const Detection& a, const Detection& b) const {
        const double shared = area({std::max(a.box[0], b.box[0]), std::max(a.box[1], b.box[1]),
                                    std::min(a.box[2], b.box[2]), std::min(a.box[3], b.box[3])});
        return shared > 0 ? shared / (area(a.box) + area(b.box) - shared) : 0;
    }

    std::vector<float> classScores(int label) const {
        std::vector<float> scores;
        if (!rules_.scores.empty() && label >= 0 && label < rules_.classes)
            for (size_t i = label, count = rules_.scores.total(1); i < count; i += rules_.classes)
                scores.push_back(rules_.scores.ptr<float>(image_)[i]);
        return scores;
    }

    bool nearTopKCutOff(const Detection& detection) const {
        std::vector<float> scores = classScores(detection.label);
        if (rules_.topK <= 0 || static_cast<int>(scores.size()) <= rules_.topK)
            return false;
        std::partial_sort(scores.begin(), scores.begin() + rules_.topK + 1, scores.end(), std::greater<>());
        const double lastKept = scores[rules_.topK - 1];
        const double firstCut = scores[rules_.topK];
        return near(lastKept, firstCut) && (near(detection.score, lastKept) || near(detection.score, firstCut));
    }

    bool crowdedOut(const Detection& detection, const Detections& others) const {
        return static_cast<int>(others.size()) == rules_.keepTopK &&
               std::all_of(others.begin(), others.end(),
                           [&](const Detection& other) { return detection.score <= other.score + tolerance_; });
    }

    //! Whether NMS may have dropped `detection` for `rival` on the rival's side alone.
    bool suppressedBy(const Detection& detection, const Detection& rival) const {
        if (rival.label != detection.label || rival.score < detection.score - tolerance_)
            return false;
        const double shared = overlap(detection, rival);
        if (rival.partner)
            return near(shared, rules_.nmsThreshold) || near(overlap(detection, *rival.partner), rules_.nmsThreshold);
        return shared > rules_.nmsThreshold - tolerance_ && (rival.excused || tied(detection, rival));
    }

    //! One box with a wrong coordinate looks like two tied boxes, so the reference must have two such scores.
    bool tied(const Detection& detection, const Detection& rival) const {
        const std::vector<float> scores = classScores(detection.label);
        const auto nearOwnScore = [&](float score) { return near(score, detection.score); };
        return near(detection.score, rival.score) && std::count_if(scores.begin(), scores.end(), nearOwnScore) > 1;
    }

    //! Excuses the rows of `side` whose absence from `others` is allowed; true if it found any.
    bool excuseRows(Detections& side, const Detections& others) const {
        bool found = false;
        for (Detection& detection : side) {
            if (detection.partner || detection.excused)
                continue;
            detection.excused = near(detection.score, rules_.confidenceThreshold) || crowdedOut(detection, others) ||
                                nearTopKCutOff(detection) ||
                                std::any_of(others.begin(), others.end(),
                                            [&](const Detection& rival) { return suppressedBy(detection, rival); });
            found = found || detection.excused;
        }
        return found;
    }

    std::string misplacedRow(const Detections& actual) const {
        double lowest = infinity;
        int label = 0;
        for (const Detection& detection : actual) {
            if (rules_.groupByClasses && detection.label != label) {
                if (detection.label < label)
                    return text(describe(detection), " follows label ", label);
                label = detection.label;
                lowest = infinity;
            }
            const double score = detection.partner ? detection.partner->score : detection.score;
            if (score > lowest + tolerance_)
                return text(describe(detection), " follows a score of ", lowest);
            lowest = std::min(lowest, score);
        }
        return {};
    }

    const DetectionRules& rules_;
    int image_;
    Accuracy accuracy_;
    double tolerance_;
};

} // namespace

double tolerance(Accuracy accuracy) {
    return accuracy == Accuracy::Fp32 ? 1e-4 : 1e-2;
}

Comparison compareTensors(const cv::Mat& actual, const cv::Mat& expected, Accuracy accuracy) {
    if (holdsIntegers(expected) && actual.type() == expected.type() && actual.size == expected.size)
        return {cv::norm(asFloats(actual), asFloats(expected), cv::NORM_INF) == 0 ? "" : "the integers differ"};
    const cv::Mat values = continuous(actual);
    const cv::Mat references = continuous(expected);
    if (std::string reason = incomparable(values, references); !reason.empty())
        return {reason, infinity};
    double scale = 1;
    double largest = 0;
    size_t worst = 0;
    for (size_t i = 0; i < references.total(); ++i) {
        const double reference = references.ptr<float>()[i];
        if (std::isinf(reference))
            continue;
        scale = std::max(scale, std::abs(reference));
        if (const double difference = std::abs(values.ptr<float>()[i] - reference); difference > largest) {
            largest = difference;
            worst = i;
        }
    }
    const double error = largest / scale;
    if (error <= tolerance(accuracy))
        return {"", error};
    return {text("element ", worst, " of [", references.size, "] is ", values.ptr<float>()[worst], ", not ",
                 references.ptr<float>()[worst], ": an error of ", error),
            error};
}

Comparison compareDetections(const cv::Mat& actual, const cv::Mat& expected, const DetectionRules& rules,
                             Accuracy accuracy) {
    const cv::Mat values = continuous(actual);
    const cv::Mat references = continuous(expected);
    if (std::string reason = incomparable(values, references); !reason.empty())
        return {reason, infinity};
    CV_Assert(rules.keepTopK > 0 && references.total() % (static_cast<size_t>(rules.keepTopK) * rowLength) == 0);
    std::vector<Detections> actualImages;
    std::vector<Detections> expectedImages;
    if (std::string reason = splitByImage(references, rules.keepTopK, expectedImages); !reason.empty())
        return {"in the reference, " + reason, infinity};
    if (std::string reason = splitByImage(values, rules.keepTopK, actualImages); !reason.empty())
        return {reason, infinity};
    Comparison result;
    for (int image = 0; image < static_cast<int>(expectedImages.size()); ++image) {
        const Comparison one = ImageComparison(rules, image, accuracy).run(actualImages[image], expectedImages[image]);
        result.error = std::max(result.error, one.error);
        if (result.matches() && !one.matches())
            result.mismatch = text("image ", image, ": ", one.mismatch);
    }
    return result;
}

int countDetections(const cv::Mat& detections) {
    const cv::Mat rows = continuous(detections);
    int count = 0;
    for (size_t offset = 0; offset < rows.total(); offset += rowLength)
        count += isPadding(rows.ptr<float>() + offset) ? 0 : 1;
    return count;
}

} // namespace support
