#include "suite/check/vote.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "suite/check/reference.hpp"

namespace assay::suite {
namespace {

constexpr int usual_rounds = 8;
constexpr int most_wider_rounds = 4;
// A multiprocessor is slow if it takes this much longer than the median in three rounds of four.
constexpr double slow_ratio = 1.12;
constexpr int least_rounds_for_slow = 3;
constexpr std::size_t most_places_named = 4;

int usual_steps(Unit unit) {
  if (unit == Unit::shared_memory) return 8;
  if (unit == Unit::registers || unit > Unit::matrix_f64) return 128;
  return unit == Unit::shuffles || unit == Unit::atomics ? 2048 : 512;
}

std::uint64_t bits_of(const Signature& signature) { return gpu::bit_cast<std::uint64_t>(signature); }

// Returns the answer that more than half of the ballots give for this thread, by Boyer and Moore's method.
std::optional<Signature> majority_for(unsigned thread, const std::vector<Ballot>& ballots) {
  Signature leader;
  std::size_t lead = 0;
  for (const Ballot& ballot : ballots) {
    if (lead == 0) leader = ballot.signatures[thread];
    lead = bits_of(ballot.signatures[thread]) == bits_of(leader) ? lead + 1 : lead - 1;
  }
  const std::size_t votes = std::count_if(ballots.begin(), ballots.end(), [&](const Ballot& ballot) {
    return bits_of(ballot.signatures[thread]) == bits_of(leader);
  });
  return 2 * votes > ballots.size() ? std::optional(leader) : std::nullopt;
}

std::string names_of(const std::set<Unit>& units) {
  std::vector<std::string> names;
  names.reserve(units.size());
  for (const Unit unit : units) names.emplace_back(to_string(unit));
  return joined(names, ", ");
}

void add_count(Record& record, const char* name, const Value& value) {
  record.metrics.push_back({name, value, "", std::nullopt, "", Metric::Role::statistic});
}

}  // namespace

Vote::Vote(Kernels& kernels, DeviceInfo device) : kernels_(kernels), device_(std::move(device)) {
  for (std::size_t i = 0; i < unit_names.size(); ++i) {
    const auto unit = static_cast<Unit>(i);
    if (!kernels.has(unit)) continue;
    units_.push_back(unit);
    const auto model = needs_model(unit) ? kernels.model_of(unit) : std::nullopt;
    const bool has_known_layout = !is_matrix_unit(unit) || kernels.matrix_instruction() != "mfma";
    if (has_known_layout && (model || !needs_model(unit))) models_[unit] = model;
  }
}

Work Vote::work_for(Unit unit, std::uint64_t seed, int length) const {
  Work work{unit, seed, usual_steps(unit) * length, kernels_.shared_words()};
  if (unit == injection_.unit) work.fault = injection_.fault;
  work.fault.step %= work.steps;
  return work;
}

const std::vector<Signature>& Vote::reference_for(const Work& work, bool is_repeated) {
  auto& [latest, signatures] = references_[is_repeated];
  if (latest.unit != work.unit || latest.seed != work.seed || latest.steps != work.steps) {
    const auto model = models_.find(work.unit);
    signatures = model != models_.end() ? reference_of(work, model->second) : std::vector<Signature>();
    latest = work;
  }
  return signatures;
}

void Vote::count(const Launch& launch, const std::vector<Ballot>& ballots) {
  const Unit unit = launch.work.unit;
  const bool marches = launch.stretch.words > 0;
  const std::vector<Signature>& reference = reference_for(launch.work, marches);
  ++launches_;
  for (const Ballot& ballot : ballots) voters_[unit].insert(ballot.multiprocessor);
  for (unsigned thread = 0; thread < Work::threads; ++thread) {
    const std::optional<Signature> majority = majority_for(thread, ballots);
    if (!majority ||
        (thread < reference.size() && !agrees_with_reference(unit, *majority, reference[thread]))) {
      against_host_.insert(unit);
      continue;
    }
    for (const Ballot& ballot : ballots) {
      if (bits_of(ballot.signatures[thread]) != bits_of(*majority))
        outvoted_[ballot.multiprocessor].insert(unit);
    }
  }
  // The registers' long loop waits for an instruction cache that some multiprocessors share with more others.
  if (!marches && launch.waves == 1 && unit != Unit::registers) compare_times(unit, ballots);
}

void Vote::compare_times(Unit unit, const std::vector<Ballot>& ballots) {
  std::vector<long long> durations;
  durations.reserve(ballots.size());
  for (const Ballot& ballot : ballots) durations.push_back(ballot.duration);
  std::sort(durations.begin(), durations.end());
  const auto median = static_cast<double>(durations[durations.size() / 2]);
  if (median <= 0) return;
  for (const Ballot& ballot : ballots) {
    Pace& pace = paces_[{ballot.multiprocessor, unit}];
    ++pace.rounds;
    if (const double ratio = static_cast<double>(ballot.duration) / median; ratio > slow_ratio) {
      ++pace.slow_rounds;
      pace.slow_ratios += ratio;
    }
  }
}

void Vote::run_round(std::uint64_t seed, int waves) {
  for (const Unit unit : units_) {
    const Launch launch{work_for(unit, gpu::random_bits(seed, static_cast<std::uint64_t>(unit))), waves};
    kernels_.queue(launch);
    count(launch, kernels_.take().ballots);
  }
}

void Vote::hold(std::uint64_t seed) {
  seed_ = seed;
  int round = 0;
  for (; round < usual_rounds; ++round) run_round(gpu::random_bits(seed, round));
  for (; round < usual_rounds + most_wider_rounds && multiprocessors_checked() < device_.multiprocessors;
       ++round)
    run_round(gpu::random_bits(seed, round), Kernels::most_waves);
}

int Vote::multiprocessors_checked() const {
  if (voters_.size() < units_.size()) return 0;
  const std::set<unsigned>& any = voters_.begin()->second;
  return static_cast<int>(std::count_if(any.begin(), any.end(), [&](unsigned number) {
    return std::all_of(voters_.begin(), voters_.end(),
                       [&](const auto& unit) { return unit.second.count(number) > 0; });
  }));
}

void Vote::describe_wrong(Record& record) const {
  std::vector<std::string> places;
  std::vector<unsigned> numbers;
  std::set<Unit> units = against_host_;
  for (const auto& [number, own] : outvoted_) {
    if (places.size() < most_places_named)
      places.push_back(formatted("multiprocessor {} gives wrong results in {}", number, names_of(own)));
    numbers.push_back(number);
    units.insert(own.begin(), own.end());
  }
  if (numbers.size() > places.size())
    places.push_back(formatted("so do {} more", numbers.size() - places.size()));
  if (!against_host_.empty())
    places.push_back("most multiprocessors give wrong results in " + names_of(against_host_));
  record.status = Status::wrong;
  record.message = joined(places, "; ");
  record.warn("faulty_part", record.message);
  if (!numbers.empty()) record.metrics.push_back({"faulty_multiprocessors", joined(numbers, ", "), ""});
  record.metrics.push_back({"faulty_units", names_of(units), ""});
}

void Vote::describe_slow(Record& record) const {
  std::map<unsigned, std::set<Unit>> slow;
  std::map<unsigned, double> worst;
  for (const auto& [place, pace] : paces_) {
    if (pace.rounds < least_rounds_for_slow || 4 * pace.slow_rounds < 3 * pace.rounds) continue;
    slow[place.first].insert(place.second);
    worst[place.first] = std::max(worst[place.first], pace.slow_ratios / pace.slow_rounds);
  }
  if (slow.empty()) return;
  std::vector<unsigned> numbers;
  numbers.reserve(slow.size());
  for (const auto& one : slow) numbers.push_back(one.first);
  const auto& [slowest, ratio] = *std::max_element(
      worst.begin(), worst.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  const std::set<Unit>& units = slow[slowest];
  const std::string where =
      units.size() > most_places_named ? formatted("{} units", units.size()) : names_of(units);
  record.warn("slow_multiprocessor",
              formatted("multiprocessor {} takes up to {:.2f} times as long as the others in {}{}", slowest,
                        ratio, where, slow.size() > 1 ? formatted("; {} are slow in all", slow.size()) : ""));
  record.metrics.push_back({"slow_multiprocessors", joined(numbers, ", "), ""});
}

Record Vote::record(Record subject) const {
  Record record = std::move(subject);
  record.checked = true;
  const int checked = multiprocessors_checked();
  record.metrics.push_back(
      {"multiprocessors_checked", checked, "", std::nullopt, "", Metric::Role::result, Better::higher});
  add_count(record, "units", units_.size());
  add_count(record, "launches", launches_);
  add_count(record, "seed", seed_);
  if (has_found_wrong()) describe_wrong(record);
  describe_slow(record);
  if (checked < device_.multiprocessors && !has_found_wrong()) {
    // Under HIP two multiprocessors may share a number, so a missing one proves nothing.
    record.undecided = device_.backend != "hip";
    record.warn("multiprocessors_missed",
                formatted("Only {} of the {} multiprocessors are known to have voted.", checked,
                          device_.multiprocessors));
  }
  if (injection_.fault.multiprocessor >= 0 && injection_.fault.bits != 0 && !has_found_wrong()) {
    record.undecided = true;
    record.message = "the fault was not planted, since the card has no such unit or multiprocessor";
  }
  std::set<Unit> unheld;
  for (const Unit unit : units_) {
    if (models_.count(unit) == 0) unheld.insert(unit);
  }
  if (!unheld.empty())
    record.warn("no_matrix_model",
                "With no model of how they round, only the vote judges " + names_of(unheld) + ".");
  if (!is_matrix_unit(units_.back()))
    record.warn("no_matrix_unit", "This build has no matrix instruction for the card.");
  return record;
}

}  // namespace assay::suite
