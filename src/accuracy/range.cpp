#include "accuracy/range.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "accuracy/inputs.hpp"
#include "harness/words.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

using gpu::F32;

// A finite end never takes in an infinity.
std::uint32_t nearest_ordinal(double end) {
  return ordinal_of(F32::encode(std::isinf(end) ? end : std::clamp<double>(end, -FLT_MAX, FLT_MAX)));
}

double value_at(std::uint32_t ordinal) { return F32::decode(bits_at(ordinal)); }

}  // namespace

InputRange InputRange::parse(const std::string& text) {
  const auto colon = text.find(':');
  if (colon == std::string::npos) throw UsageError(harness::quoted(text) + " is not of the form LO:HI");
  const double low = harness::parse_real(text.substr(0, colon));
  const double high = harness::parse_real(text.substr(colon + 1));
  const InputRange range{nearest_ordinal(low), nearest_ordinal(high)};
  if (low > high || range.first > range.last)
    throw UsageError(harness::quoted(text) + " is reversed: the lower end comes first");

  const std::uint32_t first_inside = range.first + (value_at(range.first) < low ? 1 : 0);
  const bool names_one_float = low == high && std::isfinite(F32::decode(F32::encode(low)));
  if (value_at(first_inside) > high && !names_one_float)
    throw UsageError(harness::quoted(text) + " is empty: no float lies in it");
  return range;
}

std::string InputRange::text() const {
  return formatted("{}:{}", static_cast<float>(value_at(first)), static_cast<float>(value_at(last)));
}

}  // namespace assay::accuracy
