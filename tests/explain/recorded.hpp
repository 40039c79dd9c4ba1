// The readings of bench/explain's corpus, from an H200. keep_readings.py there makes the file.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "measure/explain/diagnosis.hpp"
#include "record/result_file.hpp"

namespace assay::test {

inline const ResultFile& recording() {
  static const ResultFile file = read_result_file(RECORDED);
  return file;
}

inline Record diagnosed(Record record) {
  measure::diagnose(record, recording().context.devices.at(0));
  return record;
}

// Returns a kernel's record, with no causes yet.
inline Record recorded(const std::string& kernel, bool is_mended = false) {
  for (const Record& record : recording().records) {
    const std::string name = record.param("kernel");
    if (name.substr(name.find('/') + 1) == kernel && (record.param("mended") == "true") == is_mended)
      return record;
  }
  throw std::invalid_argument(kernel + " was not recorded");
}

inline Profile& profile_in(Record& record) {
  if (!record.profile) throw std::invalid_argument(record.title() + " has no profile");
  return *record.profile;
}

using Codes = std::vector<std::string>;

template <class Coded>
Codes codes_of(const std::vector<Coded>& items) {
  Codes codes;
  codes.reserve(items.size());
  for (const Coded& item : items) codes.push_back(item.code);
  return codes;
}

}  // namespace assay::test
