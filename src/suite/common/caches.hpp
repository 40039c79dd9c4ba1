#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "assay/device_info.hpp"

namespace assay::suite {

// The size of the cache next to the DRAM. That is L2, except where AMD's cards have an Infinity Cache behind
// it, which HIP does not report.
inline std::size_t last_cache_bytes(const DeviceInfo& device) {
  // The most of any card with that architecture.
  constexpr std::pair<std::string_view, std::size_t> infinity_cache_mebibytes[] = {
      {"gfx942", 256}, {"gfx1030", 128}, {"gfx1031", 96}, {"gfx1032", 32},
      {"gfx1100", 96}, {"gfx1101", 64},  {"gfx1102", 32}};
  for (const auto& [architecture, mebibytes] : infinity_cache_mebibytes) {
    if (architecture == device.architecture) return mebibytes << 20U;
  }
  return device.l2_bytes;
}

}  // namespace assay::suite
