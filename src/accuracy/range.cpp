#include "accuracy/range.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "accuracy/inputs.hpp"
#include "harness/words.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

using gpu::F32;

struct End {
  double typed;
  std::uint32_t ordinal;  // of the nearest float; a finite end never takes in an infinity
};

End parse_end(const std::string& text) {
  const double typed = harness::parse_real(text);
  // Straight to a float where the text allows, since by way of a double a few decimals round the other way.
  const std::string digits = harness::trimmed(text);
  const char* const last = digits.data() + digits.size();
  float nearest = 0;
  if (const auto read = std::from_chars(digits.data(), last, nearest);
      read.ptr != last || read.ec != std::errc())
    nearest = static_cast<float>(std::isinf(typed) ? typed : std::clamp<double>(typed, -FLT_MAX, FLT_MAX));
  return {typed, ordinal_of(gpu::bit_cast<std::uint32_t>(nearest))};
}

double value_at(std::uint32_t ordinal) { return F32::decode(bits_at(ordinal)); }

}  // namespace

InputRange InputRange::parse(const std::string& text) {
  const auto colon = text.find(':');
  if (colon == std::string::npos) throw UsageError(harness::quoted(text) + " is not of the form LO:HI");
  const End low = parse_end(text.substr(0, colon));
  const End high = parse_end(text.substr(colon + 1));
  if (low.typed > high.typed || low.ordinal > high.ordinal)
    throw UsageError(harness::quoted(text) + " is reversed: the lower end comes first");

  const double first = value_at(low.ordinal);
  const bool misses_its_float = low.ordinal == high.ordinal && (first < low.typed || first > high.typed);
  const bool names_one_float = low.typed == high.typed && std::isfinite(F32::decode(F32::encode(low.typed)));
  if (misses_its_float && !names_one_float)
    throw UsageError(harness::quoted(text) + " is empty: no float lies in it");
  return {low.ordinal, high.ordinal};
}

std::string InputRange::text() const {
  return formatted("{}:{}", static_cast<float>(value_at(first)), static_cast<float>(value_at(last)));
}

}  // namespace assay::accuracy
