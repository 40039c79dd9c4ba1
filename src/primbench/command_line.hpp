#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/options.hpp"
#include "primbench/flag.hpp"
#include "primbench/settings.hpp"

namespace primbench::detail {

// All that a run has been asked to do.
struct Request : settings {
  bool synchronizes = false;  // by the setting or by flags::sync
  bool recheck = false;
  bool explain = false;
  assay::Timer timer = assay::Timer::automatic;
};

// Everything here throws a UsageError for bad input.
class CommandLine {
 public:
  // Reads the flags that stand for settings, and leaves the rest for later.
  CommandLine(std::vector<std::string> arguments, settings defaults, flags::flag_set options);

  // Declares one of the program's own flags, and returns its values.
  std::vector<scalar> read_custom(Flag flag);

  // Rejects whatever has not been declared. Empty if --help was asked for, and has been printed.
  std::optional<Request> finish() const;

 private:
  std::vector<scalar> declare(const Flag& flag);
  bool is_declared(const std::string& name) const;

  std::vector<std::string> arguments_;
  Request request_;
  std::map<std::string, scalar> presets_;  // the custom_args that the program began with
  std::vector<Flag> declared_;
};

}  // namespace primbench::detail
