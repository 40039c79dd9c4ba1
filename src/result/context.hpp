#pragma once

#include <string>
#include <vector>

#include "assay/device_info.hpp"

namespace assay {

// Where, when and how a run was made.
struct Context {
  std::string assay_version;
  std::string commit;
  std::string date;
  std::vector<std::string> command;
  std::string host;
  std::vector<DeviceInfo> devices;

  static Context now(std::vector<std::string> command, std::vector<DeviceInfo> devices);
};

const char* assay_version();

}  // namespace assay
