// The command line of a program made of registered benchmarks.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/errors.hpp"
#include "base/os/signals.hpp"
#include "base/streams.hpp"
#include "harness/flags.hpp"
#include "harness/plan.hpp"
#include "run/schedule.hpp"
#include "run/worker.hpp"

namespace assay {
namespace harness {
namespace {

struct Request {
  bool list = false;
  std::vector<std::string> filters;
  std::vector<AxisOverride> axes;
  Options options;
  OutputPaths paths;
  std::optional<double> timeout_seconds;
  bool in_process = false;
};

void declare(Flags& flags, Request& request) {
  Options& options = request.options;
  flags.add_switch("--list", "Print the cases and exit", request.list);
  flags.add_repeatable("--filter", "REGEX", "Run only cases whose line in --list has a match",
                       [&](const auto& text) { request.filters.push_back(text); });
  flags.add_repeatable("--axis", "NAME=A,B", "Replace the values of an axis",
                       [&](const auto& text) { request.axes.push_back(AxisOverride::parse(text)); });
  flags.add("--device", "N", "The GPU to use (default 0)",
            [&](const auto& text) { options.device = parse_device(text); });
  flags.add("--timer", "trace|events", "The timer (default: the trace where it works)",
            [&](const auto& text) { options.timer = parse_timer(text); });
  flags.add("--cache", "cold|hot", "Whether L2 is flushed before each call (default cold)",
            [&](const auto& text) { options.cache = parse_cache(text); });
  flags.add_switch("--graph", "Time replays of a captured graph", options.graph);
  flags.add_switch("--profile", "Make one checked, untimed call of each case, for a profiler",
                   options.profile);
  flags.add_switch("--explain", "Also say why each case takes as long as it does", options.explain);
  flags.add("--seed", "N", "Seed of the input values (default 42)",
            [&](const auto& text) { options.seed = parse_integer(text, 0); });
  flags.add("--trials", "N", "Take exactly N samples",
            [&](const auto& text) { options.trials = parse_trials(text); });
  flags.add("--precision", "PERCENT", "Sample until the median is known this well (default 0.5)",
            [&](const auto& text) { options.precision = parse_positive(text) / 100; });
  flags.add("--max-seconds", "S", "Sample a case for at most this long (default 0.5)",
            [&](const auto& text) { options.max_seconds = parse_positive(text); });
  flags.add("--sustained", "SECONDS", "Also run each call in a loop this long, for its time and energy there",
            [&](const auto& text) { options.sustained_seconds = parse_positive(text); });
  flags.add_switch("--every-point", "Measure every tuning point in full, and fail a case if any fails",
                   options.every_point);
  flags.add("--timeout", "SECONDS",
            "Give up on a case that takes longer, and run the rest (default: no limit)",
            [&](const auto& text) { request.timeout_seconds = parse_positive(text); });
  flags.add_switch("--in-process", "Run the cases in this process, with no worker", request.in_process);
  flags.add("--json-file", "PATH", "Write the results as JSON",
            [&](const auto& text) { request.paths.json = text; });
  flags.add("--csv-file", "PATH", "Write the results as CSV",
            [&](const auto& text) { request.paths.csv = text; });
  flags.add("--markdown-file", "PATH", "Write the results as Markdown",
            [&](const auto& text) { request.paths.markdown = text; });
}

std::vector<PlannedCase> select(const Request& request) {
  const Definitions definitions = registered();
  if (definitions.empty()) throw UsageError("no benchmark is registered: add ASSAY_BENCH(function);");
  std::vector<PlannedCase> cases = plan(definitions, request.axes);
  if (cases.empty()) throw UsageError("no benchmark has all of these axis values");
  if (request.filters.empty()) return cases;

  std::vector<bool> wanted(cases.size());
  for (const auto& filter : request.filters) {
    const auto matches = parse_pattern(filter);
    bool matched = false;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (matches(cases[i].subject().title())) wanted[i] = matched = true;
    }
    if (matched) continue;
    std::vector<std::string> names;
    for (const auto* definition : definitions) names.push_back(definition->name);
    throw UsageError("--filter: " + in_quotes(filter) + " matches no case" + suggestion(filter, names));
  }
  std::vector<PlannedCase> selected;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (wanted[i]) selected.push_back(std::move(cases[i]));
  }
  return selected;
}

// Returns why the cases must run in this process, or an empty string if a worker can run them.
std::string why_in_process(const Request& request) {
  // Not every version of these tools follows a fork, and none of them expects its process to be killed.
  constexpr std::array set_by_tools = {"CUDA_INJECTION64_PATH",
                                       "NV_COMPUTE_PROFILER_PERFWORKS_DIR",  // ncu
                                       "NV_SANITIZER_INJECTION_PORT_BASE",   // compute-sanitizer
                                       "NSYS_PROFILING_SESSION_ID",
                                       "ROCP_TOOL_LIBRARIES",  // rocprofv3
                                       "HSA_TOOLS_LIB"};       // rocprof
  const auto is_set = [](const char* name) { return !os::environment(name).empty(); };
  if (request.in_process) return "--in-process is given";
  if (request.options.profile) return "--profile is given";
  if (os::is_traced() || std::any_of(set_by_tools.begin(), set_by_tools.end(), is_set))
    return "a debugger, profiler or sanitizer is attached";
  return os::can_fork() ? "" : "it has already used the GPU or started a thread";
}

// A task names its case by position, since several benchmarks may share a name.
class CaseWorker final : public runner::Worker {
 public:
  CaseWorker(const std::vector<PlannedCase>& cases, const Options& options)
      : cases_(cases), options_(options) {}

 protected:
  Record run(const runner::Request& task) override {
    const PlannedCase& planned = cases_.at(task.settings.at(0).value.as<std::size_t>());
    return run_case(planned.subject(), [&](Case& c) { planned.definition->body(c); }, options_);
  }

 private:
  const std::vector<PlannedCase>& cases_;
  const Options& options_;
};

std::vector<runner::Stage> stages_of(const std::vector<PlannedCase>& cases, int device,
                                     double timeout_seconds) {
  std::vector<runner::Stage> stages;
  for (const auto& planned : cases) {
    runner::Task task{planned.subject(), {{"case", stages.size()}}, timeout_seconds};
    task.subject.device = device;
    stages.push_back({task.subject.title(), {task}, planned.definition->weight});
  }
  return stages;
}

ExitCode run_cases(const std::string& program, const std::vector<PlannedCase>& cases, const Request& request,
                   const std::vector<std::string>& command) {
  using Isolation = runner::Supervisor::Isolation;
  using Second = os::InterruptScope::SecondSignal;
  os::fill_closed_streams();
  const std::string obstacle = why_in_process(request);
  if (request.timeout_seconds && !obstacle.empty())
    tell("warning: --timeout has no effect: the cases run in the program's own process, because " + obstacle);
  CaseWorker worker(cases, request.options);
  runner::Supervisor supervisor(worker, obstacle.empty() ? Isolation::forked : Isolation::in_process);
  const int code = exit_code_of(program, [&] {
    const os::InterruptScope interrupts(obstacle.empty() ? Second::is_noted : Second::ends_process);
    Recorder recorder(request.paths);
    const DeviceInfo device = supervisor.open(request.options.device);
    if (request.options.timer == Timer::trace && !request.options.profile)
      supervisor.require_trace(device.index);
    return recorder.record(Context::now(command, {device}), [&] {
      runner::run_stages(stages_of(cases, device.index, request.timeout_seconds.value_or(HUGE_VAL)),
                         supervisor, runner::ProgressStyle::bar_or_none, recorder);
    });
  });
  supervisor.hand_over(code);
  return static_cast<ExitCode>(code);
}

ExitCode run_program(const std::string& program, const std::vector<std::string>& command) {
  Request request;
  Flags flags(program, "Times this program's GPU benchmarks and checks their results.");
  declare(flags, request);
  if (!flags.parse({command.begin() + 1, command.end()})) return ExitCode::passed;
  if (request.options.explain && request.options.profile)
    throw UsageError("--explain and --profile exclude each other");
  const std::vector<PlannedCase> cases = select(request);
  if (!request.list) return run_cases(program, cases, request, command);
  std::string titles;
  for (const auto& planned : cases) titles += printable(planned.subject().title()) + "\n";
  print(titles);
  return ExitCode::passed;
}

}  // namespace
}  // namespace harness

int run_main(int argc, const char* const* argv) {
  std::vector<std::string> command(argv, argv + argc);
  if (command.empty()) command.emplace_back("benchmark");
  const std::string program = std::filesystem::path(command.front()).filename();
  try {
    return exit_code_of(program, [&] { return harness::run_program(program, command); });
  } catch (const runner::Takeover& takeover) {
    return takeover.exit_code;
  }
}

}  // namespace assay
