// libassay inside a Python process, for profiler_test.py.
#include <string>

#include "assay/run.hpp"

namespace {

__global__ void spin(unsigned long long nanoseconds) {
  const auto now = [] {
    unsigned long long time = 0;  // NOLINT(misc-const-correctness): the instruction writes it
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const auto start = now(); now() - start < nanoseconds;) {
  }
}

}  // namespace

// The record of a kernel that lasts 100 us, as JSON.
extern "C" const char* time_a_spin() {
  static std::string json;
  json = to_json(
      assay::run("spin", [](assay::Case& c) { c.measure([&] { spin<<<1, 1, 0, c.stream()>>>(100'000); }); }));
  return json.c_str();
}
