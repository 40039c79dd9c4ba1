#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "os/terminal.hpp"
#include "report/tables.hpp"

namespace assay::report {

// Each table is followed by a blank line. One that is too wide drops its spare columns, then folds its text.
std::string console_text(const std::vector<Table>& tables, const os::Terminal& terminal);

// "Device 0: NVIDIA H200 (sm_90, driver 580.65, runtime 13.0)"
std::string device_line(const DeviceInfo& device);

}  // namespace assay::report
