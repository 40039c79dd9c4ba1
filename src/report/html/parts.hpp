// What the page is made of. Each part is empty if the records have nothing for it.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "report/html/plot.hpp"
#include "report/lineup.hpp"

namespace assay::report::html {

// The entrants that are overlaid.
using Cast = std::vector<const Entrant*>;

struct Owned {
  Owner owner;
  const Record* record;
};

using Group = std::vector<Owned>;

// Values by key, in the order that the keys first came.
template <class T>
class Ordered {
 public:
  T& operator[](const std::string& key) {
    const auto [place, is_new] = places_.try_emplace(key, entries_.size());
    if (is_new) entries_.emplace_back(key, T());
    return entries_[place->second].second;
  }
  std::size_t place_of(const std::string& key) const { return places_.at(key); }
  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::map<std::string, std::size_t> places_;
  std::vector<std::pair<std::string, T>> entries_;
};

// The cast's records under the key that each is given, without those whose key is empty.
template <class Key>
Ordered<Group> grouped(const Cast& cast, Key key_of) {
  Ordered<Group> groups;
  for (std::size_t i = 0; i < cast.size(); ++i) {
    for (const auto& record : cast[i]->records) {
      const std::string key = key_of(record);
      if (!key.empty()) groups[key].push_back({{i, cast[i]->label}, &record});
    }
  }
  return groups;
}

inline std::string param_text(const Record& record, const std::string& name) {
  const Value* value = find(record.params, name);
  return value != nullptr ? value->to_string() : "";
}

// "bandwidth, GB/s"
inline std::string with_unit(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + ", " + unit;
}

// The rate nearest its peak, or else any rate, or else the time. Null unless it is a speed record that
// passed.
const Metric* leading_metric(const Record& record);

// tiles.cpp
std::string headline_tiles(const Lineup& lineup);
std::string benchmark_tiles(const Cast& cast);
std::vector<Plot> fleet_plots(const Lineup& lineup);

// roofline.cpp
std::vector<Plot> roofline(const Cast& cast);

// curves.cpp
std::vector<Plot> working_set_plots(const Cast& cast);
std::vector<Plot> sweep_plots(const Cast& cast);
std::vector<Plot> scaling_plots(const Cast& cast);

// series.cpp
std::vector<Plot> series_plots(const Cast& cast);
std::string peer_matrices(const Cast& cast);

// errors.cpp
std::string accuracy_part(const Cast& cast);

}  // namespace assay::report::html
