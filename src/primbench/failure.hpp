#pragma once

#include <functional>
#include <string>

#include "primbench/exit.hpp"

namespace primbench::detail {

// Says which specialization is running, for the message of any failure while it exists.
class Place {
 public:
  // "'type: f32'"
  explicit Place(std::string description);
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place();

  // " (in 'type: f32')", or nothing outside a benchmark.
  static std::string suffix();

 private:
  std::string outer_;
};

std::string program_name();

// Whatever the body throws becomes one line and an exit. Bad usage exits with 1, as it does in Primbench.
void or_exit(const std::function<void()>& body);

}  // namespace primbench::detail
