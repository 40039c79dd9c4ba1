#pragma once

#include <optional>
#include <string>

#include "assay/record.hpp"

namespace assay::measure {

// Names the counter that accounts for the difference between two explained records' times, such as
// "uncoalesced: l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum 67.11 M -> 8.389 M". Empty if none does.
std::optional<std::string> why_times_differ(const Record& before, const Record& after);

}  // namespace assay::measure
