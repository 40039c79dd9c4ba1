#pragma once

#include <map>
#include <optional>
#include <string>

namespace assay::runner {

// How long stages took in earlier runs: lines of a key, a tab and seconds. The file is only a hint, so
// nothing that is wrong with it is an error.
class Timings {
 public:
  // CUBENCH_TIMINGS_FILE, or cubench_timings.tsv in the user's cache folder. Empty if there is no such
  // folder.
  static std::string usual_path();

  explicit Timings(std::string path);

  std::optional<double> seconds_of(const std::string& key) const;
  void note(const std::string& key, double seconds) { noted_[key] = seconds; }
  // Keeps what other runs have saved meanwhile.
  void save() const noexcept;

 private:
  std::string path_;
  std::map<std::string, double> known_;
  std::map<std::string, double> noted_;
};

}  // namespace assay::runner
