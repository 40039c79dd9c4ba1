#include "primbench/outputs.hpp"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "base/os/files.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "harness/collector.hpp"
#include "primbench/failure.hpp"
#include "table/csv.hpp"

namespace primbench::detail {
using namespace assay;
namespace {

constexpr const char* csv_header =
    "index,name,bytes_per_second,gib_per_second,items_per_second,noise_timeout,noise_percent\n";

std::string csv_line(const Row& row) {
  return formatted("{},{},{},{},{},{},{}\n", row.subject.index, csv_quoted(row.subject.name),
                   row.bytes_per_second(), row.bytes_per_second() / GiB, row.items_per_second(),
                   row.batches.noise_timeout ? 1 : 0, row.batches.noise_percent);
}

// Whoever takes it from here writes the files for the last time. Any of a test's threads may call exit().
std::atomic<Outputs*> unfinished{nullptr};

}  // namespace

Files::Files(const settings& request) {
  if (!request.json_out.empty()) json.emplace(request.json_out, RunFile::Partial::until_finished);
  if (!request.csv_out.empty()) csv.emplace(request.csv_out, RunFile::Partial::until_finished);
  if (json && csv) json->require_apart_from(*csv);
  has_standard_output =
      (json && os::is_standard_output(json->path())) || (csv && os::is_standard_output(csv->path()));
}

Outputs::Outputs(Files files, const RunContext& context)
    : files_(std::move(files)), json_(context), csv_(csv_header), request_(context.request) {
  // exit() unwinds nothing. The handler needs no GPU: a held stream lets go by itself, and the trace's
  // callbacks outlive the program's objects.
  static const bool is_registered = std::atexit([] {
                                      if (unfinished != nullptr)
                                        note_failure(Status::error, "the benchmark called exit()");
                                      save_unfinished();
                                    }) == 0;
  if (!is_registered) throw std::runtime_error("cannot arrange to save the results at exit");
  if (!context.request.skip_header) print(header_text(context));
  unfinished = this;
}

Outputs::~Outputs() { save_unfinished(); }

void Outputs::add(const Row& row) {
  json_.add(row);
  csv_ += csv_line(row);
  totals_.add(row);
  update_files();
  print(row_text(row));
  for (const auto& warning : row.record.warnings) {
    if (warnings_told_.insert(warning).second) tell("warning: " + row.subject.title() + ": " + warning);
  }
}

void Outputs::finish() {
  unfinished = nullptr;
  totals_.complete = true;
  show_status("");
  const bool is_lesser =
      totals_.gpu_seconds == 0 && files_.json && has_gpu_results(files_.json->older_path());
  finish_files(is_lesser ? RunFile::Ending::lesser : RunFile::Ending::finished);
  if (!request_.skip_header) print(summary_text(totals_, request_.recheck));
  if (totals_.undecided > 0)
    throw Fatal(ExitCode::undecided,
                formatted("the time may be too low in {} of {} rows", totals_.undecided, totals_.rows));
}

void Outputs::save_unfinished() noexcept {
  Outputs* outputs = unfinished.exchange(nullptr);
  if (outputs == nullptr) return;
  try {
    show_status("");
    std::optional<Failure>& failure = outputs->totals_.failure = take_failure();
    if (failure) failure->specialization = outputs->running_;
    outputs->finish_files(RunFile::Ending::stopped);
  } catch (const std::exception& error) {
    // With another exception on its way out, that one is the cause, and often this very error.
    if (std::uncaught_exceptions() == 0) tell(program_name() + ": " + error.what());
  }
}

void Outputs::update_files() {
  // From the first row on, an earlier run's file must not pass for this one's.
  if (files_.json) files_.json->set_older_aside();
  if (files_.csv) files_.csv->set_older_aside();
  if (files_.json) files_.json->update([&] { return json_.text(totals_); });
  if (files_.csv) files_.csv->update([&] { return csv_; });
}

void Outputs::finish_files(RunFile::Ending ending) {
  harness::collect([&] { return json_.text(totals_); });
  // One file that fails must not cost the other.
  std::exception_ptr failure;
  try {
    if (files_.json) files_.json->finish(json_.text(totals_), ending);
  } catch (const Fatal&) {
    failure = std::current_exception();
  }
  if (files_.csv) files_.csv->finish(csv_, ending);
  if (failure) std::rethrow_exception(failure);
}

// A file on standard output has it to itself, so that a pipe can read it.
void Outputs::print(const std::string& text) const {
  if (!files_.has_standard_output) assay::print(text);
}

}  // namespace primbench::detail
