// What the supervisor and its worker say to each other: one line of JSON a message.
#pragma once

#include <cstdint>
#include <string>

#include "assay/record.hpp"
#include "gpu/platform.hpp"

namespace assay::runner {

struct Request {
  enum class Type : std::uint8_t {
    survey,
    open,      // the subject's device
    describe,  // what works on the subject's device
    inspect,   // the health of the subject's device
    run,
  };

  Type type = Type::survey;
  Record subject;
  Params settings;
};

struct Reply {
  enum class Type : std::uint8_t { progress, sweep_point, done };

  Type type = Type::done;
  double fraction = 0;
  Record record;
  gpu::Survey survey;
  Params facts;
};

std::string line_of(const Request& request);
std::string line_of(const Reply& reply);
Request request_from(const std::string& line);
Reply reply_from(const std::string& line);

}  // namespace assay::runner
