// The cache of durations, which may hold anything.
#include "run/timings.hpp"

#include <cmath>

#include "fuzz/target.hpp"

namespace assay::fuzz {

void try_input(const std::string& input) {
  const std::string path = file_with(input);
  const std::string key = input.substr(0, input.find('\t'));
  const std::string new_key = key + " and another";
  runner::Timings timings(path);
  const auto before = timings.seconds_of(key);
  require(!before || (*before >= 0 && std::isfinite(*before)), "a duration is finite");
  if (key.find('\n') != std::string::npos) return;
  timings.note(new_key, 1.5);
  timings.save();

  const runner::Timings saved(path);
  require(saved.seconds_of(new_key) == 1.5, "a damaged cache takes new lines");
  require(std::fabs(saved.seconds_of(key).value_or(-1) - before.value_or(-1)) < 0.001, "other lines stay");
}

}  // namespace assay::fuzz
