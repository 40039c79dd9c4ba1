#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "accuracy/catalog/batch.hpp"
#include "accuracy/catalog/inputs.hpp"
#include "accuracy/judge/rule.hpp"
#include "accuracy/judge/tally.hpp"

namespace assay::accuracy {

// The part of a sweep that is judged at once: the inputs with index in [first, first + count), under 2^32.
struct Piece {
  Inputs inputs;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Rule rule;
  bool lists_failures = false;
  bool scores_boxes = false;     // it is then made of whole boxes
  bool may_interpolate = false;  // its boxes lie in wider ones, which the reference itself has judged
};

// The lists are in any order, and may be cut short.
struct PieceFindings {
  Tally tally{};
  std::uint64_t deferred_count = 0;
  std::vector<Listed> deferred;
  std::vector<Listed> failures;
  std::vector<BoxScore> boxes;
};

// One input's result and its reference's value, for the host to check.
struct Probe {
  Bits got;
  Estimate precise;  // where the inputs or the results are doubles
  Rough rough;       // for the rest
};

// One function of one provider, with the reference that runs beside it.
class Subject {
 public:
  virtual ~Subject() = default;

  // How many inputs keep one `judge_piece` to a fraction of a second. A power of two.
  virtual std::uint64_t piece_size() const = 0;
  virtual PieceFindings judge_piece(const Piece& piece) = 0;
  // Returns a probe for each of a few inputs.
  virtual std::vector<Probe> probe(const Inputs& inputs) = 0;

  // These two are copied into the record.
  std::vector<std::string> warnings;
  std::string image;  // the compiled function, if its name and version do not identify it
};

}  // namespace assay::accuracy
