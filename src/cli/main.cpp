#include <cfenv>
#include <filesystem>
#include <map>

#include "cli/commands.hpp"
#include "harness/program.hpp"
#include "harness/words.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "run/worker.hpp"

namespace assay::cli {
namespace {

bool is_cubench(const std::vector<std::string>& command) {
  return !command.empty() &&
         std::filesystem::path(command.front()).filename().string().rfind("cubench", 0) == 0;
}

ExitCode dispatch(const std::vector<std::string>& command) {
  const std::string word = command.size() > 1 ? command[1] : "-";
  if (word == runner::worker_argument) {
    runner::serve();
    return ExitCode::passed;
  }
  os::fill_closed_streams();
  // A command that reads files may be stuck on a pipe.
  const bool reads_files = word == "compare" || word == "merge" || word == "report";
  using Second = os::InterruptScope::SecondSignal;
  const os::InterruptScope interrupts(reads_files ? Second::ends_process : Second::is_noted);
  if (is_cubench(command)) return cubench({command, {command.begin() + 1, command.end()}});
  if (word.rfind('-', 0) == 0) return everything({command, {command.begin() + 1, command.end()}});
  if (word == "help") return everything({command, {"--help"}});

  const std::map<std::string, ExitCode (*)(const Invocation&)> subcommands = {
      {"bench", bench}, {"compare", compare}, {"devices", devices},
      {"math", math},   {"merge", merge},     {"report", write_report}};
  std::vector<std::string> names;
  for (const auto& [name, run] : subcommands) {
    if (name == word) return run({command, {command.begin() + 2, command.end()}});
    names.push_back(name);
  }
  throw UsageError("unknown command " + harness::quoted(word) + harness::suggestion(word, names));
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  // A preloaded library that was linked with -ffast-math flushes subnormals, and the judge must not.
  std::fesetenv(FE_DFL_ENV);
  const std::vector<std::string> command(argv, argv + argc);
  return assay::harness::exit_code_of(assay::cli::is_cubench(command) ? "cubench" : "assay",
                                      [&] { return assay::cli::dispatch(command); });
}
