#include "fake/simulator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace assay::fake {
namespace {

constexpr std::size_t queue_capacity = 1024;
constexpr double gap_between_operations = 0.25;
constexpr double wake_up_time = 2;

std::uint64_t nanoseconds(double microseconds) { return std::llround(microseconds * 1e3); }

}  // namespace

void Simulator::spend(double microseconds) {
  now_ += microseconds;
  for (auto step = next_step(); step && step->at <= now_; step = next_step()) take(*step);
}

void Simulator::issue(Queued operation) {
  if (captured_ && operation.launch.stream == 0) {
    captured_->push_back(std::move(operation));
    return;
  }
  // Loading a kernel's module on its first launch waits for the device.
  if (operation.task == Task::user_kernel && loaded_kernels_.insert(operation.launch.name).second) wait();
  spend(machine.launch_microseconds);
  if (const Periodic& other = machine.other_thread;
      other.every_microseconds > 0 && now_ - other_thread_launched_at_ >= other.every_microseconds) {
    other_thread_launched_at_ = now_;
    ++issued_;
    enqueue({Task::user_kernel, {"of_another_thread", other.microseconds, nullptr, other.stream}});
  }
  ++issued_;
  const int stream = operation.launch.stream;
  enqueue(std::move(operation));
  if (machine.launches_block) wait(stream);
}

void Simulator::enqueue(Queued operation) {
  auto& operations = queues_[operation.launch.stream].operations;
  while (operations.size() >= queue_capacity) take_next_step();
  operation.issue_order = issued_;
  operation.issued_at = now_;
  operations.push_back(std::move(operation));
}

void Simulator::wait(std::optional<int> stream) {
  if (captured_) {
    refuse_launch("operation not permitted when stream is capturing");
    return;
  }
  for (const auto& [number, queue] : queues_) {
    while (number == stream.value_or(number) && !queue.operations.empty()) take_next_step();
  }
  spend(wake_up_time);
}

void Simulator::hold(double patience, gpu::Streams streams) {
  last_beat_ = now_;
  released_ = false;
  expired_ = false;
  ++counters.holds;
  issue({Task::hold, {"hold", patience}});
  holds_all_ = streams == gpu::Streams::all;
}

bool Simulator::keep_holding() {
  last_beat_ = now_;
  return !expired_;
}

void Simulator::release() {
  last_beat_ = now_;
  released_ = true;
}

std::vector<Queued> Simulator::end_capture() {
  return std::exchange(captured_, std::nullopt).value_or(std::vector<Queued>());
}

void Simulator::replay(const std::vector<Queued>& graph) {
  spend(machine.launch_microseconds);
  ++issued_;
  ++counters.graph_replays;
  for (const auto& node : graph) enqueue(node);
  if (machine.launches_block) wait(0);
}

void Simulator::check() {
  if (lost_) throw gpu::Error("a kernel failed: an illegal memory access was encountered");
  if (!last_error_.empty()) throw gpu::Error("a launch failed: " + std::exchange(last_error_, ""));
}

// When the queue's first operation starts or, if it has, ends. Empty if it has none, or waits for another.
std::optional<double> Simulator::time_of_next_step(const Queue& queue) const {
  if (queue.operations.empty()) return std::nullopt;
  const Queued& first = queue.operations.front();
  const double gap =
      gap_between_operations + (counters.open_traces > 0 ? machine.traced_gap_microseconds : 0);
  if (!first.start && holds_all_ && first.launch.stream != 0) return std::nullopt;
  if (!first.start) return std::max({first.issued_at, queue.free_at + gap, all_held_until_});
  if (first.task == Task::hold) return std::max(*first.start, last_beat_) + (released_ ? 0 : first.length);
  if (first.task != Task::wait) return *first.start + first.length;
  const std::optional<double>& awaited = *first.stamp;
  return awaited ? std::optional(std::max(*first.start, *awaited)) : std::nullopt;
}

std::optional<Simulator::Step> Simulator::next_step() {
  std::optional<Step> earliest;
  for (auto& [number, queue] : queues_) {
    const auto at = time_of_next_step(queue);
    if (at && (!earliest || *at < earliest->at)) earliest = {&queue, *at};
  }
  return earliest;
}

void Simulator::take_next_step() {
  const auto step = next_step();
  if (!step) throw std::logic_error("the fake GPU's streams wait for each other");
  now_ = std::max(now_, step->at);
  take(*step);
}

void Simulator::take(const Step& step) {
  Queued& first = step.queue->operations.front();
  if (!first.start) {
    first.start = step.at;
    first.length = length_of(first);
    return;
  }
  const Queued done = std::move(first);
  step.queue->operations.pop_front();
  step.queue->free_at = step.at;
  finish(done, step.at);
}

double Simulator::length_of(const Queued& operation) {
  const Launch& launch = operation.launch;
  if (operation.task == Task::event) return event_pair_microseconds - 2 * gap_between_operations;
  if (operation.task == Task::transfer || operation.task == Task::hold) return launch.microseconds;
  double length =
      launch.reads != nullptr && card.caches(launch.reads) ? launch.cached_microseconds : launch.microseconds;
  if (launch.length_at_start) length = launch.length_at_start();
  if (operation.task == Task::user_kernel)
    length *= 1 + machine.noise * (2 * gpu::random_fraction(machine.noise_seed, noise_draws_++) - 1);
  if (counters.open_traces > 0) length *= launch.trace_slowdown;
  length /= card.clock(operation.start.value_or(0));
  return length + preemptions_during(length) * machine.other_process.microseconds;
}

double Simulator::preemptions_during(double microseconds) {
  const double turn = machine.other_process.every_microseconds;
  const double before = std::exchange(worked_, worked_ + microseconds);
  return turn > 0 ? std::floor(worked_ / turn) - std::floor(before / turn) : 0;
}

void Simulator::finish(const Queued& operation, double end) {
  const Launch& launch = operation.launch;
  const double start = operation.start.value_or(end);
  if (operation.task == Task::event) *operation.stamp = end;
  if (operation.task == Task::hold && std::exchange(holds_all_, false)) all_held_until_ = end;
  if (operation.task == Task::hold && !released_) {
    expired_ = true;
    ++counters.expired_holds;
  }
  if (lost_ || operation.task == Task::event || operation.task == Task::wait) return;

  card.work(start, end);
  if (launch.reads != nullptr) card.touch(launch.reads);
  if (machine.keeps_log) counters.log.push_back(launch.name);
  if (operation.task == Task::user_kernel) {
    ++counters.launches;
    counters.profiled_launches += profiled ? 1 : 0;
  }
  if (counters.open_traces > 0 && !launch.is_hidden) {
    gpu::Operation& record = traced.emplace_back();
    record = {operation.issue_order, nanoseconds(start), nanoseconds(end), operation.task == Task::mark};
    record.is_engines = operation.task == Task::own_kernel || operation.task == Task::hold;
    record.device = launch.device;
    record.stream = launch.stream;
    if (operation.task != Task::transfer)
      record.kernel = Kernel{launch.name, {launch.grid, 1, 1}, {launch.block, 1, 1}, 32, 1024, 0, 0.5};
  }
  if (launch.effect) launch.effect();
}

void Simulator::prefetch(double microseconds) {
  if (counters.open_traces > 0) {
    gpu::Operation& record = traced.emplace_back();
    record.issue_order = ++issued_;
    record.device = record.stream = 0;
    record.prefetch_microseconds = microseconds;
  }
  // The driver leaves it to the device if the stream is not idle.
  holds_all_ ? issue({Task::transfer, {"prefetch", microseconds, nullptr, 1}}) : spend(microseconds);
}

}  // namespace assay::fake
