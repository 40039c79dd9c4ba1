// Marks on the stream fence each call. An operation belongs to the call whose marks it was issued between,
// whichever thread issued it and whichever stream ran it. What is issued outside all marks is another
// thread's.
#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "base/os/host.hpp"
#include "measure/timing/call_timer.hpp"

namespace assay::measure {
namespace {

using Position = std::vector<gpu::Operation>::const_iterator;

struct Span {
  std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t end = 0;
};

Span span_of(Position first, Position last) {
  Span span;
  for (; first != last; ++first) {
    if (first->has_times()) span = {std::min(span.start, first->start_ns), std::max(span.end, first->end_ns)};
  }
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

using Signature = std::tuple<std::int64_t, std::string, std::array<int, 3>>;

Signature signature_of(const gpu::Operation& operation) {
  const Kernel kernel = operation.kernel.value_or(Kernel{});
  return {operation.stream, kernel.name, kernel.grid};
}

class TraceTimer final : public CallTimer {
 public:
  explicit TraceTimer(gpu::Device& device) : trace_(device.start_trace()) {}

  const char* name() const override { return "trace"; }
  bool sees_only_the_stream() const override { return false; }
  void begin() override { trace_->mark(); }
  void end() override {
    trace_->mark();
    is_call_.push_back(true);
  }

  void untimed(const std::function<void()>& action) override {
    trace_->mark();
    action();
    trace_->mark();
    is_call_.push_back(false);
  }

  TimedCalls collect() override {
    std::vector<gpu::Operation> operations = trace_->take();
    std::sort(operations.begin(), operations.end(), [](const auto& a, const auto& b) {
      return std::tie(a.issue_order, a.start_ns) < std::tie(b.issue_order, b.start_ns);
    });
    std::vector<Position> marks;
    for (auto at = operations.cbegin(); at != operations.cend(); ++at) {
      if (at->is_mark && at->has_times()) marks.push_back(at);
    }
    const std::vector<bool> is_call = std::exchange(is_call_, {});
    TimedCalls timed;
    timed.is_lost = marks.size() != 2 * is_call.size();
    if (timed.is_lost || marks.empty()) return timed;

    timed.lists_other_streams = std::any_of(operations.begin(), operations.end(), [&](const auto& operation) {
      return operation.stream != marks.front()->stream || operation.device != marks.front()->device;
    });
    foreign_kernels_.clear();
    for (std::size_t i = 0; i <= marks.size(); i += 2) {
      note_foreign_work(i == 0 ? operations.cbegin() : marks[i - 1] + 1,
                        i == marks.size() ? operations.cend() : marks[i], *marks.front());
    }
    for (std::size_t i = 0; i < marks.size(); i += 2) {
      if (is_call[i / 2]) add_call(timed, marks[i], marks[i + 1]);
    }
    return timed;
  }

 private:
  // The engine's own copies and fills are all on the marks' stream.
  void note_foreign_work(Position first, Position last, const gpu::Operation& mark) {
    for (; first != last; ++first) {
      if (first->is_engines || (!first->kernel && first->stream == mark.stream)) continue;
      foreign_signatures_.insert(signature_of(*first));
      if (first->kernel && first->has_times() && first->device == mark.device)
        foreign_kernels_.push_back({first->start_ns, first->end_ns});
    }
  }

  bool is_crowded(Position first, Position last, Span call) const {
    if (foreign_signatures_.empty()) return false;
    const auto is_foreign = [&](const auto& own) { return foreign_signatures_.count(signature_of(own)) > 0; };
    if (last - first > 1 && std::any_of(first, last, is_foreign)) return true;
    std::uint64_t shared_ns = 0;
    for (const Span& other : foreign_kernels_) {
      const std::uint64_t from = std::max(call.start, other.start);
      shared_ns += std::max(from, std::min(call.end, other.end)) - from;
    }
    return 20 * shared_ns > call.end - call.start;
  }

  void add_call(TimedCalls& timed, Position opening, Position closing) const {
    TimedCall& call = timed.calls.emplace_back();
    call.bracket_microseconds =
        static_cast<double>(std::max(closing->start_ns, opening->end_ns) - opening->end_ns) / 1e3;
    call.is_crowded = false;
    double prefetching = 0;
    for (auto at = opening + 1; at != closing; ++at) {
      prefetching += at->prefetch_microseconds;
      call.has_copies |= !at->kernel;
      if (at->has_times()) continue;
      call.lacks_times = true;
      timed.call_escaped |= at->stream != opening->stream;
      timed.is_unfinished |= at->device != opening->device;
    }
    // The driver does a prefetch for an idle stream while the host waits, and the marks then miss it.
    timed.call_escaped |= prefetching > call.bracket_microseconds;
    if (const auto count = static_cast<std::size_t>(closing - opening - 1); count > timed.most_operations) {
      timed.most_operations = count;
      timed.kernels = kernels_in(opening + 1, closing);
    }
    const Span span = span_of(opening + 1, closing);
    if (span.end == 0) return;
    call.microseconds = static_cast<double>(span.end - span.start) / 1e3;
    call.is_crowded = is_crowded(opening + 1, closing, span);
    timed.call_escaped |= span.start < opening->start_ns || span.end > closing->end_ns;
  }

  std::unique_ptr<gpu::Trace> trace_;
  std::vector<bool> is_call_;  // for each pair of marks
  std::set<Signature> foreign_signatures_;
  std::vector<Span> foreign_kernels_;
};

}  // namespace

std::unique_ptr<CallTimer> make_trace_timer(gpu::Device& device) {
  return std::make_unique<TraceTimer>(device);
}

}  // namespace assay::measure
