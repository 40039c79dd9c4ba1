// The result files of a report, sorted out by card.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/result_file.hpp"

namespace assay::report {

// One card in one file, with what that file measured on the host if it is the first. A file with no card has
// one entrant all the same.
struct Entrant {
  std::string label;  // tells it from the others, and is empty if there are none
  std::size_t run = 0;
  std::optional<DeviceInfo> device;
  std::vector<Record> records;
  bool has_trouble = false;  // a finding or a failed record

  std::string model() const { return device ? device->name : ""; }
};

struct Run {
  std::string label;
  std::string counts;  // "24 ok, 1 wrong"
  ResultFile file;     // whose records the entrants have taken
  std::map<int, std::size_t> entrant_of_device;
};

struct Lineup {
  std::vector<Run> runs;
  std::vector<Entrant> entrants;
  std::map<std::string, std::vector<Record>> references;  // a sound run for a model of card
  std::vector<std::string> notes;                         // what the files themselves do not say

  explicit Lineup(std::vector<ResultFile> files);

  // What to call a column of the entrants' labels.
  const char* label_heading() const { return runs.size() > 1 ? "run" : "card"; }
  // All of them if they are few. Otherwise a sound one, those with trouble, then one of each file and model.
  std::vector<const Entrant*> chosen(std::size_t most) const;
};

}  // namespace assay::report
