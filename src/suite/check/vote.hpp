// Finds the multiprocessor and the unit that give wrong results, or that are slow. All multiprocessors do the
// same work and vote on each thread's answer, and the majority is held to the host.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "suite/check/kernels.hpp"

namespace assay::suite {

// A fault to plant in every launch of one unit.
struct Injection {
  Unit unit = Unit::fp32;
  Fault fault;
};

class Vote {
 public:
  Vote(Kernels& kernels, DeviceInfo device);

  void inject(const Injection& injection) { injection_ = injection; }
  // Those that the card has.
  const std::vector<Unit>& units() const { return units_; }
  // Returns about 50 microseconds of work for the unit, times `length`.
  Work work_for(Unit unit, std::uint64_t seed, int length = 1) const;

  // Counts the ballots of a launch. The times of one that also did memory work are not compared.
  void count(const Launch& launch, const std::vector<Ballot>& ballots);
  // Runs each unit once on fresh data, and counts. Nothing else may be queued.
  void run_round(std::uint64_t seed, int waves = 1);
  // Runs a few rounds, and wider ones if a multiprocessor has not been reached.
  void hold(std::uint64_t seed);

  bool has_found_wrong() const { return !outvoted_.empty() || !against_host_.empty(); }
  // Returns how many multiprocessors have answered for every unit.
  int multiprocessors_checked() const;
  Record record(Record subject) const;

 private:
  struct Pace {
    int rounds = 0;
    int slow_rounds = 0;
    double slow_ratios = 0;  // the sum, over the slow rounds, of its time divided by the median
  };

  const std::vector<Signature>& reference_for(const Work& work, bool is_repeated);
  void compare_times(Unit unit, const std::vector<Ballot>& ballots);
  void describe_wrong(Record& record) const;
  void describe_slow(Record& record) const;

  Kernels& kernels_;
  DeviceInfo device_;
  Injection injection_;
  std::vector<Unit> units_;
  std::map<Unit, std::optional<matrix::Model>> models_;  // of the units that are held to the host
  // The burn launches the same work several times, between launches of the vote.
  std::map<bool, std::pair<Work, std::vector<Signature>>> references_;

  std::map<Unit, std::set<unsigned>> voters_;
  std::map<unsigned, std::set<Unit>> outvoted_;  // by multiprocessor
  std::set<Unit> against_host_;                  // those in which no majority gave the host's answer
  std::map<std::pair<unsigned, Unit>, Pace> paces_;
  std::uint64_t launches_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace assay::suite
