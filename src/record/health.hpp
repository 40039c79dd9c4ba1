// The key "health" of a result file. docs/health.md explains each finding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assay/value.hpp"

namespace assay {

struct Finding {
  std::string kind;
  std::optional<int> device;  // none for the host, or for a fleet as a whole
  std::string message;
  bool of_fleet = false;  // found by a merge, and not by the card's own run
  Params further_keys;    // as in a Record
  std::string action;     // "monitor", "reset" or "isolate"; empty in older files, where the kind decides
  std::string host;       // of a finding that is a machine's and no one card's
  std::string waiver;     // the reason why a policy sets it aside
};

// Something that could not be judged. A note says why.
struct Gap {
  static constexpr const char* whole_card =
      "card";  // the kind for a card that no run of the suite has judged

  std::string kind;
  std::optional<int> device;
  bool undecided = false;  // the run was meant to judge it, so the card cannot be called healthy
};

// Where several verdicts apply, the last of them in this list counts.
enum class HealthVerdict : std::uint8_t { healthy, not_judged, undecided, findings };

struct HealthReport {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // what the verdict does not cover
  std::vector<Params> readings;    // one set a card, with its "device"
  std::vector<Gap> gaps;
  Params further_keys;          // as in a Record
  std::vector<Finding> waived;  // these do not count

  HealthVerdict verdict() const;
};

const char* to_string(HealthVerdict verdict);
std::string to_json(const HealthReport& health);

}  // namespace assay
