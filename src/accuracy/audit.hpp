// MPFR's second opinion on a sweep.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/functions.hpp"
#include "accuracy/subject.hpp"

namespace assay::accuracy {

// One result, judged against its true value.
struct Witness {
  std::uint32_t input;
  std::uint32_t got;
  Verdict verdict;

  // "f(0x1p+0) is inf, expected 0x1.5bf0a8p+1"
  std::string text() const;
};

// The cases behind a tally's maxima.
struct Witnesses {
  std::optional<Witness> worst_error;
  std::optional<Witness> worst_distance;
  std::optional<Witness> by_fault[fault_kinds];
  std::vector<Witness> by_binade;
  std::optional<Witness> wrong_special_case;
};

// Recomputes each of the tally's worst cases, a random sample and the special cases in range. Throws if the
// reference or the tally disagrees with MPFR.
Witnesses audit(Subject& subject, const Function& function, const Inputs& inputs, const Tally& tally);

// "-0x1.bcc73p+3", "inf", "nan"
std::string hexadecimal(std::uint32_t bits);

}  // namespace assay::accuracy
