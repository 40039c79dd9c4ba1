#pragma once

#include <cstdint>
#include <functional>

#include "accuracy/functions.hpp"
#include "accuracy/subject.hpp"

namespace assay::accuracy {

struct Swept {
  Tally tally{};
  std::uint64_t settled_by_mpfr = 0;
};

// Takes the fraction that is done.
using Progress = std::function<void(double)>;

// Judges every input, in pieces, and settles with MPFR what the reference cannot.
Swept sweep(Subject& subject, const Function& function, const Inputs& inputs, const Progress& progress);

}  // namespace assay::accuracy
