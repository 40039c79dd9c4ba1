#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "accuracy/judge/subject.hpp"
#include "accuracy/sweep/findings.hpp"
#include "accuracy/sweep/plan.hpp"

namespace assay::accuracy {

// Takes the fraction that is done. It may throw, to stop the sweep.
using Progress = std::function<void(double)>;

// Judges inputs in pieces, and settles with MPFR what the reference cannot.
class Sweeper {
 public:
  Sweeper(Subject& subject, const Reference& reference, const Plan& plan,
          std::function<void(std::uint64_t)> on_done);

  // Judges the inputs with index in [first, last). Among equally bad cases, that of the latest call is kept.
  void sweep(const Inputs& inputs, std::uint64_t first, std::uint64_t last);
  // The same for all of a search's boxes, which may be parts of those that an earlier call judged.
  std::vector<BoxScore> sweep_boxes(const Inputs& inputs, bool are_parts);

  const Findings& findings() const { return findings_; }

 private:
  std::vector<BoxScore> pass(Piece piece, std::uint64_t last);
  bool can_settle(const PieceFindings& found) const;
  void take(const Piece& piece, PieceFindings& found);
  void take_failures(const Piece& piece, std::vector<Listed>& failures);

  Subject& subject_;
  const Reference& reference_;
  const Plan& plan_;
  std::function<void(std::uint64_t)> on_done_;
  Findings findings_;
  std::uint64_t passes_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t sent_to_mpfr_ = 0;  // whether or not it settled them
};

// Judges all of the plan's inputs, or this shard's. The worst cases lack their results until the audit.
Findings sweep(Subject& subject, const Reference& reference, const Plan& plan, const Shard& shard,
               const Progress& progress);

// Looks for the worst error among too many inputs to try, with about `inputs.count` draws.
void search(Sweeper& sweeper, const Inputs& inputs);
// After that, searches as long again in the binade of x where the error was worst.
void search_worst_binade(Sweeper& sweeper, Inputs inputs);

}  // namespace assay::accuracy
