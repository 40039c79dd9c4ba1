// What `--explain` found, in sentences.
#pragma once

#include <vector>

#include "table/tables.hpp"

namespace assay {

// Returns a table for each record that was explained, in their order. A row is a word and its sentence.
std::vector<Table> explanation_tables(const std::vector<Record>& records);

inline bool is_explained(const Record& record) { return record.profile && !record.sweep_point; }

}  // namespace assay
