// The worker of the `assay` program, which runs the suite's benchmarks and the accuracy sweeps.
#include "run/worker.hpp"

#include <stdexcept>
#include <vector>

#include "accuracy/matrix/assess.hpp"
#include "accuracy/providers/providers.hpp"
#include "accuracy/user/request.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "harness/registry.hpp"
#include "suite/check/node_tests.hpp"
#include "suite/config.hpp"
#include "table/matrix_table.hpp"

namespace assay::cli {
namespace {

std::string timers_of(gpu::Device& device) {
  try {
    device.start_trace();
    return "trace, events";
  } catch (const gpu::Unavailable& reason) {
    return formatted("events (no trace: {})", reason.what());
  }
}

std::string sensors_of(const DeviceInfo& device) {
  try {
    const auto sensors = gpu::open_sensors(device);
    const gpu::Reading reading = sensors->read();
    std::vector<std::string> values;
    if (reading.clock_mhz) values.push_back(formatted("clock {:.0f} MHz", *reading.clock_mhz));
    if (reading.temperature_celsius)
      values.push_back(formatted("temperature {:.0f} C", *reading.temperature_celsius));
    if (reading.power_watts) values.push_back(formatted("power {:.0f} W", *reading.power_watts));
    return sensors->describe().library + ": " + (values.empty() ? "none answers" : joined(values, ", "));
  } catch (const gpu::Unavailable& reason) {
    return formatted("none ({})", reason.what());
  }
}

std::string providers_of(const DeviceInfo& device) {
  std::vector<std::string> names;
  for (const auto& provider : accuracy::all_providers()) {
    if (provider.on_gpu() && accuracy::why_it_cannot_run(provider, device).empty())
      names.push_back(provider.name + " (" + provider.version() + ")");
  }
  return names.empty() ? "none" : joined(names, ", ");
}

std::function<void(Case&)> benchmark_named(const std::string& name) {
  for (const auto* definition : harness::registered()) {
    if (definition->name == name) return [definition](Case& c) { definition->body(c); };
  }
  throw std::logic_error("the worker has no such benchmark");
}

class SuiteWorker final : public runner::Worker {
 protected:
  Record run(const runner::Request& request) override {
    return request.subject.kind == Kind::speed ? run_benchmark(request) : run_sweep(request);
  }

  Params describe() override {
    return {{"timers", timers_of(device())},
            {"sensors", sensors_of(device().info())},
            {"providers", providers_of(device().info())}};
  }

 private:
  Record run_benchmark(const runner::Request& request) {
    if (const auto test = suite::node_tests().find(request.subject.name); test != suite::node_tests().end()) {
      return test->second({session(), request.subject, request.settings,
                           [this](const Record& record) { report_record(record); },
                           [this](double share) { report_progress(share); }});
    }
    for (const auto& [key, value] : request.settings) {
      if (key != "explain") suite::config().set(key, value.to_string());
    }
    // The tests of a card's condition run for seconds, and some use several cards.
    suite::config().explain =
        find(request.settings, "explain") != nullptr && !request.subject.tests_condition;
    harness::Observer observer;
    // The suite has over 200 points, and those of one case run the same kernel.
    observer.seconds_checking_a_point = 0.005;
    return run_case(request.subject, benchmark_named(request.subject.name), suite::config().options(),
                    observer);
  }

  Record run_sweep(const runner::Request& request) {
    const auto progress = [this](double fraction) { report_progress(fraction); };
    if (is_of_a_matrix_unit(request.subject))
      return matrix::assess_card(request.subject, request.settings, device().info(), progress);
    const bool on_gpu = request.subject.device.has_value();
    if (accuracy::user::SweepRequest::is_in(request.settings))
      return accuracy::user::run_sweep(request.subject, request.settings, on_gpu ? &session() : nullptr,
                                       progress);
    return accuracy::run_sweep(request.subject, request.settings, on_gpu ? &device() : nullptr, progress);
  }
};

}  // namespace

ExitCode worker() {
  os::Channel supervisor = os::channel_to_parent();
  SuiteWorker().serve(supervisor);
  return ExitCode::passed;
}

}  // namespace assay::cli
