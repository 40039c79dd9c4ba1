#pragma once

#include "table/tables.hpp"

namespace assay {

// Whether an accuracy record is about a matrix instruction, and not about a function.
inline bool is_of_a_matrix_unit(const Record& record) {
  return record.kind == Kind::accuracy && find(record.params, "instruction") != nullptr;
}

// It has no rows if there is no such record.
Table matrix_table(const std::vector<Record>& records);

}  // namespace assay
