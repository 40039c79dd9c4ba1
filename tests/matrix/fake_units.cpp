// The fake GPU's matrix unit lacks tf32. With ASSAY_FAKE_MATRIX=pairwise no model fits it, and with
// ASSAY_FAKE_MATRIX=coarse it keeps one bit fewer.
#include "base/os/host.hpp"
#include "gpu/device.hpp"
#include "matrix/simulated.hpp"

namespace assay::test {
namespace {

std::vector<matrix::Unit> fake_units(const DeviceInfo& /*device*/, Element type) {
  if (type == Element::tf32) throw gpu::Unavailable("this card has no tf32");
  const std::string kind = os::environment("ASSAY_FAKE_MATRIX");
  if (kind == "pairwise") return {unit_of(type, 8, pairwise)};
  const int extra_bits = format_of(type).width == 8 ? -10 : 2;
  return {unit_of({type, 16, kind == "coarse" ? extra_bits - 1 : extra_bits})};
}

[[maybe_unused]] const bool registered = (matrix::find_units = fake_units) != nullptr;

}  // namespace
}  // namespace assay::test
