#pragma once

#include <string>
#include <utility>

#include "assay/record.hpp"

namespace assay::test {

inline Record timed_record(std::string name, Params params = {{"n", 1024}}) {
  Record record{Kind::speed, std::move(name), std::move(params), 0};
  record.checked = true;
  record.metrics = {{"time", 10.0, "us"},
                    {"time_low", 9.9, "us"},
                    {"time_high", 10.1, "us"},
                    {"sample_count", 64, ""},
                    {"bandwidth", 819.2, "GB/s", 0.25}};
  return record;
}

inline Record failed_record(std::string name, std::string message) {
  return {Kind::speed, std::move(name), {{"n", 1024}}, 0, Status::wrong, std::move(message), true};
}

}  // namespace assay::test
