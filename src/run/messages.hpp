// What the supervisor and its worker say to each other: one line of JSON a message.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "assay/record.hpp"
#include "gpu/platform.hpp"

namespace assay::runner {

// The argument that makes the `assay` program a worker.
inline constexpr const char* worker_argument = "--worker";

// Unwinds a forked worker out of `run_main`, which returns this code there. The rest of the user's program
// then runs in the process that has seen what the cases did.
struct Takeover {
  int exit_code;
};

struct Request {
  enum class Type : std::uint8_t { survey, open, try_trace, describe, read_health, run, take_over, leave };

  Type type = Type::survey;
  Record subject;  // names the device, and for `run` the task
  Params settings;
};

struct Reply {
  enum class Type : std::uint8_t { progress, record, done };

  Type type = Type::done;
  double fraction = 0;
  Record record;
  gpu::Survey survey;
  Params facts;
};

// Gets the replies that come before `done`.
using UpdateHandler = std::function<void(const Reply&)>;

std::string line_of(const Request& request);
std::string line_of(const Reply& reply);
Request request_from(const std::string& line);
Reply reply_from(const std::string& line);

}  // namespace assay::runner
