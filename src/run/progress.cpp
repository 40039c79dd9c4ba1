#include "run/progress.hpp"

#include <utility>

#include "os/terminal.hpp"
#include "report/streams.hpp"
#include "result/text.hpp"

namespace assay::runner {

void Progress::start(const Record& subject) {
  const std::string count = formatted("[{}/{}] ", ++started_, tasks_);
  line_ = count + subject.title();
  report::show_status(line_);

  const Value* provider = find(subject.params, "provider");
  const std::string stage =
      (provider != nullptr ? "Accuracy of " + provider->to_string() : subject.name) +
      (subject.device.value_or(0) != 0 ? formatted(" on device {}", subject.device.value_or(0)) : "");
  const bool is_new = std::exchange(stage_, stage) != stage;
  if (is_new && !os::terminal_of(stderr).interactive) report::tell(count + stage);
}

void Progress::advance(double fraction) const {
  report::show_status(formatted("{} {:.0f}%", line_, 100 * fraction));
}

}  // namespace assay::runner
