#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "accuracy/inputs.hpp"
#include "accuracy/tally.hpp"

namespace assay::accuracy {

struct Findings {
  Tally tally{};
  std::vector<Deferred> deferred;
};

struct Probe {
  std::uint32_t got;
  double reference;
};

// One function of one provider, with the reference that runs beside it.
class Subject {
 public:
  virtual ~Subject() = default;

  // How many inputs keep one `sweep` to a fraction of a second.
  virtual std::uint64_t piece_size() const = 0;
  // Judges the inputs with index in [first, first + count). Empty if too many were deferred to keep.
  virtual std::optional<Findings> sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t count) = 0;
  virtual std::vector<Probe> probe(const std::vector<std::uint32_t>& inputs) = 0;
};

}  // namespace assay::accuracy
