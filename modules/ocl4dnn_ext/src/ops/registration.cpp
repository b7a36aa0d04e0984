#include "registration.hpp"

namespace cv::ocl4dnn_ext {

const FamilyTable& allFamilies() {
#define OPERATION(name) name##Registration(),
    // Never destroyed, since a program may use a Net while it exits.
    static const FamilyTable& all = *[] {
        auto* table = new FamilyTable;
        for (const Registration& each : {
#include "operations.def"
             })
            table->emplace(each.definition, each.families);
        return table;
    }();
#undef OPERATION
    return all;
}

} // namespace cv::ocl4dnn_ext
