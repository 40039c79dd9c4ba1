// Marks on the stream fence each call. An operation belongs to the call whose marks it was issued between,
// whichever thread issued it and whichever stream ran it.
#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "measure/call_timer.hpp"
#include "os/host.hpp"

namespace assay::measure {
namespace {

using Position = std::vector<gpu::Operation>::const_iterator;

struct Span {
  std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t end = 0;
};

Span span_of(Position first, Position last) {
  Span span;
  for (; first != last; ++first)
    span = {std::min(span.start, first->start_ns), std::max(span.end, first->end_ns)};
  return span;
}

std::vector<Kernel> kernels_in(Position first, Position last) {
  constexpr std::size_t most_listed = 256;
  const auto launch = [](const Kernel& k) { return std::tie(k.name, k.grid, k.block, k.shared_bytes); };
  std::vector<Kernel> kernels;
  for (; first != last; ++first) {
    if (!first->kernel) continue;
    const Kernel& kernel = *first->kernel;
    const auto same = std::find_if(kernels.begin(), kernels.end(),
                                   [&](const Kernel& k) { return launch(k) == launch(kernel); });
    if (same != kernels.end()) {
      ++same->launches;
    } else if (kernels.size() < most_listed) {
      kernels.push_back(kernel);
    }
  }
  for (auto& kernel : kernels) {
    // A plain C name such as "f" would demangle as a type.
    if (kernel.name.rfind("_Z", 0) == 0) kernel.name = os::demangle(kernel.name.c_str());
  }
  return kernels;
}

class TraceTimer final : public CallTimer {
 public:
  explicit TraceTimer(gpu::Device& device) : trace_(device.start_trace()) {}

  const char* name() const override { return "trace"; }
  bool sees_only_the_stream() const override { return false; }
  void begin() override { trace_->mark(); }
  void end() override {
    trace_->mark();
    ++calls_;
  }

  TimedCalls collect() override {
    std::vector<gpu::Operation> operations = trace_->take();
    TimedCalls timed;
    const auto untimed =
        std::partition(operations.begin(), operations.end(), std::mem_fn(&gpu::Operation::has_times));
    timed.untimed = operations.end() - untimed;
    operations.erase(untimed, operations.end());
    std::sort(operations.begin(), operations.end(), [](const auto& a, const auto& b) {
      return std::tie(a.issue_order, a.start_ns) < std::tie(b.issue_order, b.start_ns);
    });
    std::vector<Position> marks;
    for (auto at = operations.cbegin(); at != operations.cend(); ++at) {
      if (at->is_mark) marks.push_back(at);
    }
    if (marks.size() != 2 * std::exchange(calls_, 0))
      throw gpu::Error("the trace lost records: use the events timer");

    for (std::size_t i = 0; i < marks.size(); i += 2) {
      const Span before = span_of(i == 0 ? operations.cbegin() : marks[i - 1] + 1, marks[i]);
      timed.reset_escaped |=
          before.end > marks[i]->end_ns || (i > 0 && before.start < marks[i - 1]->start_ns);
      add_call(timed, marks[i], marks[i + 1]);
    }
    return timed;
  }

 private:
  static void add_call(TimedCalls& timed, Position opening, Position closing) {
    const auto count = static_cast<std::size_t>(closing - opening - 1);
    if (count == 0) {
      timed.microseconds.emplace_back();
      return;
    }
    const Span call = span_of(opening + 1, closing);
    timed.microseconds.emplace_back(static_cast<double>(call.end - call.start) / 1e3);
    timed.call_escaped |= call.start < opening->start_ns || call.end > closing->end_ns;
    if (count > timed.most_operations) {
      timed.most_operations = count;
      timed.kernels = kernels_in(opening + 1, closing);
    }
  }

  std::unique_ptr<gpu::Trace> trace_;
  std::size_t calls_ = 0;
};

}  // namespace

std::unique_ptr<CallTimer> make_trace_timer(gpu::Device& device) {
  return std::make_unique<TraceTimer>(device);
}

}  // namespace assay::measure
