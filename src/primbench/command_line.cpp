#include "primbench/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "harness/flags.hpp"
#include "primbench/fields.hpp"

namespace primbench::detail {
using namespace assay;
namespace {

std::string flag_name(std::string field) {
  std::replace(field.begin(), field.end(), '_', '-');
  return field;
}

void require(bool holds, const std::string& message) {
  if (!holds) throw UsageError(message);
}

// Settings that come from the program are held to the same limits as those from flags.
void check_limits(const settings& s) {
  for_each_field(s, [](const char* name, const auto& value, const char* /*help*/) {
    using T = std::decay_t<decltype(value)>;
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::size_t>) {
      require(value > 0 && std::isfinite(value),
              formatted("--{}: {} is not a finite number above 0", flag_name(name), value));
    }
  });
  constexpr unsigned widest_indent = 8;
  require(s.spaces_per_indent <= widest_indent,
          formatted("--spaces-per-indent: {} is above the most, {}", s.spaces_per_indent, widest_indent));
  require(s.min_secs <= s.noise_timeout_secs,
          formatted("--min-secs {} is above --noise-timeout-secs {}", s.min_secs, s.noise_timeout_secs));
  require(s.min_gpu_temp <= s.max_gpu_temp,
          formatted("--min-gpu-temp {} is above --max-gpu-temp {}", s.min_gpu_temp, s.max_gpu_temp));
}

bool can_name_a_flag(const std::string& name) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.front() != '-' && name.front() != '.' && name != "help" &&
         std::all_of(name.begin(), name.end(), is_allowed);
}

harness::Help help_of(const std::string& program) {
  harness::Help help{program + " [FLAGS]",
                     "Times this program's GPU benchmarks with Assay, under Primbench's flags, and runs "
                     "their tests. Each queued "
                     "benchmark is a specialization, and gets one row. Its calls are timed in batches, until "
                     "the last batches "
                     "agree."};
  help.examples = {{"See the rows. This needs no GPU", program + " --dry --json-out ''"},
                   {"A quick run, with no wait for the GPU to warm up",
                    program + " --min-gpu-temp 0 --min-secs 0.1 --csv-out results.csv"}};
  help.environment = {{"ASSAY_NO_COUNTERS", harness::help_on_no_counters}};
  help.exit_codes = {{"0", "Every benchmark ran, noisy or not"},
                     {"1", "A failed assertion, a bad flag, a failed launch or an exception"},
                     {"3", "There is no usable GPU"},
                     {"4", harness::when_output_fails},
                     {"5", "A call left work running on another GPU, so its time may be too low"},
                     {"130, 143", harness::when_run_is_interrupted},
                     {"other",
                      "A PRIMBENCH_CHECK failed, and exits with the number of the runtime's error. That "
                      "can be one of the above: read the message"}};
  return help;
}

}  // namespace

CommandLine::CommandLine(std::vector<std::string> arguments, settings defaults, flags::flag_set options)
    : arguments_(std::move(arguments)), request_{std::move(defaults)}, presets_(request_.custom_args) {
  for_each_field(request_, [&](const char* name, auto& field, const char* help) {
    using T = std::decay_t<decltype(field)>;
    field =
        from_scalar<T>(declare({flag_name(name), help, flag_type_of<T>(false), {to_scalar(field)}}).front());
  });
  request_.synchronizes = request_.sync || options.has(flags::sync);
  check_limits(request_);
}

std::vector<scalar> CommandLine::read_custom(Flag flag) {
  require(can_name_a_flag(flag.name), in_quotes(flag.name) + " cannot be the name of a flag");
  if (const auto preset = presets_.find(flag.name); preset != presets_.end())
    flag.defaults = flag.parse(text_of({preset->second}));
  std::vector<scalar> values = declare(flag);
  request_.custom_args[flag.name] = flag.type.is_list ? scalar(text_of(values)) : values.front();
  return values;
}

std::vector<scalar> CommandLine::declare(const Flag& flag) {
  if (!is_declared(flag.name)) declared_.push_back(flag);
  return flag.read(arguments_);
}

bool CommandLine::is_declared(const std::string& name) const {
  return std::any_of(declared_.begin(), declared_.end(), [&](const Flag& flag) { return flag.name == name; });
}

std::optional<Request> CommandLine::finish() const {
  // A value in custom_args becomes a flag even if the program never reads it.
  CommandLine whole = *this;
  for (const auto& [name, value] : presets_) {
    if (!is_declared(name)) whole.read_custom({name, "", flag_type_like(value), {value}});
  }

  harness::Flags flags(help_of(program_invocation_name));
  std::vector<std::string> words_read_already;
  bool switches_read_already = false;
  for (const auto& flag : whole.declared_) flag.add_to(flags, words_read_already, switches_read_already);

  // Primbench has none of these flags, so a program's own flags may already use their names.
  flags.begin_section("Flags that Assay adds");
  Request& request = whole.request_;
  if (!whole.is_declared("recheck"))
    flags.add_switch(
        "--recheck",
        "Run each test again on what the last timed call left. Otherwise only the first call is tested",
        request.recheck);
  if (!whole.is_declared("explain")) flags.add_switch("--explain", harness::help_on_explain, request.explain);
  if (!whole.is_declared("timer")) {
    flags.add("--timer", "trace|events", harness::help_on_timer,
              [&](const auto& text) { request.timer = harness::parse_timer(text); });
  }
  return flags.parse(arguments_) ? std::optional(request) : std::nullopt;
}

}  // namespace primbench::detail
