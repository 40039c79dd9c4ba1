// What the page is made of. Each part is empty if the records have nothing for it.
#pragma once

#include <string>
#include <vector>

#include "report/html/plot.hpp"
#include "report/report.hpp"
#include "table/ordered.hpp"

namespace assay::report::html {

struct OwnedRecord {
  Owner owner;
  const Record* record;
};

using Group = std::vector<OwnedRecord>;

// Groups the selected devices' records by `key_of`, and leaves out those whose key is empty.
template <class Key>
Ordered<Group> grouped(const Selection& selection, Key key_of) {
  Ordered<Group> groups;
  for (std::size_t i = 0; i < selection.size(); ++i) {
    for (const auto& record : selection[i]->records) {
      const std::string key = key_of(record);
      if (!key.empty()) groups[key].push_back({{i, selection[i]->label}, &record});
    }
  }
  return groups;
}

// Returns whether the record's benchmark has declared this type of plot.
inline bool has_plot(const Record& record, PlotSpec::Type type) {
  return record.plot && record.plot->type == type;
}

// "bandwidth, GB/s"
inline std::string with_unit(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + ", " + unit;
}

// The rate nearest its peak, or else any rate, or else the time. Null unless it is a speed record that
// passed.
const Metric* leading_metric(const Record& record);

// tiles.cpp
std::string headline_tiles(const Report& report);
std::string benchmark_tiles(const Selection& selection);
std::vector<Plot> fleet_plots(const Report& report);

// roofline.cpp
std::vector<Plot> roofline(const Selection& selection);

// explanations.cpp
std::string explanations(const Selection& selection);

// curves.cpp
std::vector<Plot> working_set_plots(const Selection& selection);
std::vector<Plot> tuning_plots(const Selection& selection);
std::vector<Plot> scaling_plots(const Selection& selection);

// error_maps.cpp
std::string error_maps(const Selection& selection);

// variants.cpp
std::vector<Plot> variant_plots(const Selection& selection);

// series.cpp
const Series* series_named(const Record& record, const std::string& name);
std::vector<Plot> series_plots(const Selection& selection);
std::string peer_matrices(const Selection& selection);

// errors.cpp
std::string accuracy_part(const Selection& selection);

}  // namespace assay::report::html
