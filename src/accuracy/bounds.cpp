#include "accuracy/bounds.hpp"

#include <cmath>

#include "harness/words.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

double parse_ulps(const std::string& typed) {
  try {
    const double ulps = harness::parse_real(typed);
    if (ulps >= 0 && std::isfinite(ulps)) return std::abs(ulps);
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw UsageError(harness::quoted(typed) + " is not opencl, cuda, cr or a number of ulps");
}

std::optional<std::string> too_distant(const std::optional<Witness>& witness, const Bound& bound) {
  if (!witness || witness->verdict.distance <= bound.ulps) return std::nullopt;
  const std::string limit =
      bound.source == "cr" ? "not correctly rounded" : formatted("over the bound of {}", bound.ulps);
  return formatted("a distance of {} ulp is {}: {}", witness->verdict.distance, limit, witness->text());
}

}  // namespace

Bound bound_for(const Function& function, const std::string& typed) {
  const std::string word = harness::lower_case(harness::trimmed(typed));
  if (word == "opencl") return {word, "max_error", function.opencl_bound};
  if (word == "cuda") return {word, "max_distance", function.cuda_bound};
  if (word == "cr") return {word, "max_distance", 0};
  return {"user", "max_error", parse_ulps(typed)};
}

std::optional<std::string> breach(const Witnesses& witnesses, const Bound& bound) {
  if (const auto& nan = witnesses.by_fault[static_cast<int>(Fault::wrong_nan)])
    return "a NaN on one side only: " + nan->text();
  if (const auto& special = witnesses.wrong_special_case)
    return "a special case that the C standard fixes: " + special->text();
  if (bound.metric == "max_distance") return too_distant(witnesses.worst_distance, bound);
  if (const auto& worst = witnesses.worst_error; worst && worst->verdict.error > bound.ulps) {
    return formatted("an error of {:.8g} ulp is over the bound of {}: {}", worst->verdict.error, bound.ulps,
                     worst->text());
  }
  // An infinity has no error, so its distance stands in.
  return too_distant(witnesses.by_fault[static_cast<int>(Fault::wrong_inf)], bound);
}

}  // namespace assay::accuracy
