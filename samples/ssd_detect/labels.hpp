#pragma once

#include <string>
#include <vector>

namespace ssd_detect {

//! The names of a detector's classes, in UTF-8.
class Labels {
public:
    //! With an empty path, a network of 21 classes gets PASCAL VOC's names.
    Labels(const std::string& path, int classCount);

    //! For the embedded digit detector.
    static Labels digits();

    //! A class without a name goes by its number.
    std::string name(int classId) const;

private:
    Labels() = default;

    std::vector<std::string> names_;
};

} // namespace ssd_detect
