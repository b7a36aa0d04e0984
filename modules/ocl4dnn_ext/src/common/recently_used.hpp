#pragma once

#include <list>
#include <map>
#include <string>
#include <variant>

namespace cv::ocl4dnn_ext {

// A map that stays small: when its entries weigh more than its capacity, it forgets those used least recently.
template <typename Value = std::monostate>
class RecentlyUsed {
public:
    explicit RecentlyUsed(size_t capacity) : capacity_(capacity) {}
    RecentlyUsed(const RecentlyUsed&) = delete;
    RecentlyUsed& operator=(const RecentlyUsed&) = delete;

    // Counts as a use. Null if there is no such entry.
    Value* find(const std::string& key) {
        const auto place = places_.find(key);
        if (place == places_.end())
            return nullptr;
        entries_.splice(entries_.begin(), entries_, place->second);
        return &place->second->value;
    }

    // The new entry stays, whatever it weighs.
    Value& put(const std::string& key, Value value = {}, size_t weight = 1) {
        erase(key);
        while (!entries_.empty() && weight_ + weight > capacity_)
            erase(entries_.back().key);
        entries_.push_front({key, std::move(value), weight});
        places_[key] = entries_.begin();
        weight_ += weight;
        return entries_.front().value;
    }

    // For use as a set. Returns whether the key is new.
    bool insert(const std::string& key) {
        const bool isNew = !find(key);
        if (isNew)
            put(key);
        return isNew;
    }

    void erase(const std::string& key) {
        if (const auto place = places_.extract(key)) {
            weight_ -= place.mapped()->weight;
            entries_.erase(place.mapped());
        }
    }

    void clear() {
        places_.clear();
        entries_.clear();
        weight_ = 0;
    }

    template <typename Visitor>
    void forEach(const Visitor& visit) const {
        for (const Entry& entry : entries_)
            visit(entry.value);
    }

    bool empty() const { return entries_.empty(); }

private:
    struct Entry {
        std::string key;
        Value value;
        size_t weight;
    };

    size_t capacity_;
    size_t weight_ = 0;
    std::list<Entry> entries_; // the latest first
    std::map<std::string, typename std::list<Entry>::iterator> places_;
};

} // namespace cv::ocl4dnn_ext
