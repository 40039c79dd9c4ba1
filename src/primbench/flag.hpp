#pragma once

#include <string>
#include <vector>

#include "harness/flags.hpp"
#include "primbench/scalar.hpp"

namespace primbench::detail {

// One flag. A program needs each value before it has declared the other flags, so each is read by itself.
struct Flag {
  std::string name;  // without the dashes
  std::string help;
  flag_type type;
  std::vector<scalar> defaults;

  // The defaults if the flag is absent. Throws a UsageError, as does `parse`.
  std::vector<scalar> read(const std::vector<std::string>& arguments) const;
  // A value that is given as one piece of text.
  std::vector<scalar> parse(const std::string& text) const;
  // What is typed goes to `words`, or for a switch to `on`.
  void add_to(assay::harness::Flags& flags, std::vector<std::string>& words, bool& on) const;
};

// As they would be typed.
std::string text_of(const std::vector<scalar>& values);

// That of a flag which takes whatever this alternative holds.
flag_type flag_type_like(const scalar& value);

}  // namespace primbench::detail
