#include "base/numbers.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "primbench/outputs.hpp"
#include "primbench/utilities.hpp"
#include "table/console.hpp"
#include "table/explanation.hpp"

namespace primbench::detail {
using namespace assay;
namespace {

// The name comes last, so that a long one wraps and leaves the numbers in line.
std::string line(const std::string& index, const std::string& time, const std::string& bytes,
                 const std::string& items, const std::string& noise, const std::string& test,
                 const std::string& name) {
  return formatted("{:>5}  {:>9}  {:>7}  {:>8}  {:>7}  {:<6}{}{}\n", index, time, bytes, items, noise, test,
                   name.empty() ? "" : "  ", printable(name));
}

std::string explanation_text(Record record) {
  if (!record.profile) return "";
  record.name = "Why";
  const std::vector<Table> tables = explanation_tables({record});
  return "\n" + console_text(tables, os::terminal_of(stdout));
}

}  // namespace

std::string header_text(const RunContext& context) {
  const Request& request = context.request;
  std::string text;
  if (!context.device.name.empty()) text = printable(device_line(context.device)) + "\n";
  text += formatted("{}: {}, size {}, {} cache{}\n\n", printable(context.selection.algorithm),
                    counted(context.selection.specializations.size(), "specialization"),
                    with_commas(request.size), request.hot ? "hot" : "cold", request.dry ? ", dry run" : "");
  return text + line("index", "time (us)", "GiB/s", "items/s", "noise", "test", "name");
}

std::string row_text(const Row& row) {
  const Batches& batches = row.batches;
  return line(std::to_string(row.subject.index), four_digits(batches.seconds_per_call * 1e6),
              four_digits(row.bytes_per_second() / GiB), with_si_prefix(row.items_per_second()),
              formatted("{}{:.2f}%", batches.noise_timeout ? "!" : "", batches.noise_percent),
              row.checked_calls > 0 ? "passed" : "none", row.subject.name) +
         explanation_text(row.record);
}

std::string summary_text(const Totals& totals, bool rechecked) {
  const char* const when = rechecked ? " before and after timing" : " once, before timing";
  return formatted("\n{} in {:.1f} s: {} checked{}; {}\n", counted(totals.rows, "row"), totals.host_seconds,
                   totals.checked, totals.checked > 0 ? when : "",
                   counted(totals.noise_timeouts, "noise timeout"));
}

void show_status(const std::string& line) { assay::show_status(line); }

}  // namespace primbench::detail
