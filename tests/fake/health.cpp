// A card in good order, but for the readings in ASSAY_FAKE_HEALTH, such as "ecc_errors=3,pcie_width=8".
#include "gpu/health.hpp"

#include "base/os/host.hpp"
#include "base/words.hpp"
#include "fake/gpu.hpp"
#include "gpu/tenants.hpp"

namespace assay::gpu {

Health read_health(const DeviceInfo& device) {
  if (!fake::machine().has_sensors) return health_from({{"problem", "libnvidia-ml.so.1 was not found"}});
  if (!fake::machine().sensors_answer) return {};
  Params readings = params_of({0, false, false, 16, 16, 700, 700, false, 0, 0, 0, false, 1});
  readings.insert(readings.end(), {{"corrected_errors", 0},
                                   {"lifetime_ecc_errors", 0},
                                   {"lifetime_corrected_errors", 0},
                                   {"ecc_enabled", true},
                                   {"ecc_by_default", true},
                                   {"remapped_rows", 0},
                                   {"xids", ""},
                                   {"recovery", "none"},
                                   {"temperature_celsius", 40},
                                   {"max_temperature_celsius", 87},
                                   {"memory_temperature_celsius", 45},
                                   {"max_memory_temperature_celsius", 95},
                                   {"pcie_generation", 5},
                                   {"pcie_max_generation", 5},
                                   {"pcie_replays", 0},
                                   {"nvlink_errors", 0},
                                   {"serial", std::to_string(1000 + device.index)},
                                   {"vbios", "96.00.01"}});
  if (const std::string changes = os::environment("ASSAY_FAKE_HEALTH"); !changes.empty()) {
    for (const auto& change : split_list(changes)) {
      const auto [name, value] = split_assignment(change);
      const Value* usual = find(readings, name);
      const bool is_text = usual != nullptr && usual->type() == Value::Type::text;
      readings.insert(readings.begin(), {name, is_text ? Value(value) : Value(parse_integer(value))});
    }
  }
  return health_from(readings);
}

bool is_taken(const DeviceInfo& /*device*/) { return os::environment("ASSAY_FAKE_CLOSED") == "taken"; }

std::optional<double> read_memory_celsius(const DeviceInfo& device) {
  return read_health(device).memory_temperature_celsius;
}

}  // namespace assay::gpu
