#include "fake/gpu.hpp"

#include <memory>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "base/os/host.hpp"
#include "fake/simulator.hpp"

namespace assay::fake {
namespace {

void add_trait(const std::string& word, Machine& machine) {
  if (word == "no_driver") {
    machine.driver = Driver::absent;
  } else if (word == "old_driver") {
    machine.driver = Driver::too_old;
  } else if (word == "no_device") {
    machine.devices = 0;
  } else if (word == "two") {
    machine.devices = 2;
  } else if (word == "no_trace") {
    machine.why_no_trace = "a profiler is using the trace";
  } else if (word == "no_sensors") {
    machine.has_sensors = false;
  } else if (word == "little_memory") {
    machine.memory_bytes = 34 << 10;
  } else if (word != "one") {
    throw std::invalid_argument("ASSAY_FAKE_MACHINE has the unknown word '" + word + "'");
  }
}

Machine machine_from_environment() {
  Machine machine;
  std::istringstream words(os::environment("ASSAY_FAKE_MACHINE"));
  for (std::string word; std::getline(words, word, ',');) add_trait(word, machine);
  machine.launches_block = os::environment("CUDA_LAUNCH_BLOCKING") == "1";
  return machine;
}

std::unique_ptr<Simulator>& installed() {
  static std::unique_ptr<Simulator> current;
  return current;
}

}  // namespace

Simulator& simulator() {
  if (!installed()) install(machine_from_environment());
  return *installed();
}

void install(Machine replacement) { installed() = std::make_unique<Simulator>(std::move(replacement)); }
Machine& machine() { return simulator().machine; }
const Counters& counters() { return simulator().counters; }
double seconds() { return simulator().now() / 1e6; }

void launch(Launch kernel) { simulator().issue({Task::user_kernel, std::move(kernel)}); }
void synchronize() { simulator().wait(); }
void synchronize_stream(int stream) { simulator().wait(stream); }
void spend(double seconds) { simulator().spend(seconds * 1e6); }
void prefetch(double microseconds) { simulator().prefetch(microseconds); }
void launch_badly() { simulator().refuse_launch("invalid configuration argument"); }
void pin_in_cache(const void* address) { simulator().card.pin(address); }

void fault() {
  launch("fault", 1, [] { simulator().lose_device(); });
}

void order_after(int waiting_stream, int awaited_stream) {
  const auto stamp = std::make_shared<std::optional<double>>();
  simulator().issue({Task::event, {"event", 0, nullptr, awaited_stream}, stamp});
  simulator().issue({Task::wait, {"wait", 0, nullptr, waiting_stream}, stamp});
}

}  // namespace assay::fake
