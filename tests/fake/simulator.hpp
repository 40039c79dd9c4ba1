// Streams of queued operations, which run only as virtual time passes. Times are in microseconds.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fake/card.hpp"
#include "fake/gpu.hpp"
#include "gpu/device.hpp"

namespace assay::fake {

enum class Task : std::uint8_t { user_kernel, own_kernel, mark, transfer, hold, event, wait };

struct Queued {
  Task task;
  Launch launch;
  std::shared_ptr<std::optional<double>> stamp = nullptr;  // an event sets it, and a wait waits for it
  std::uint64_t issue_order = 0;
  double issued_at = 0;
  std::optional<double> start = std::nullopt;
  double length = 0;
};

class Simulator {
 public:
  explicit Simulator(Machine description) : machine(std::move(description)), card(machine) {}

  double now() const { return now_; }
  void spend(double microseconds);
  void issue(Queued operation);
  void prefetch(double microseconds);
  // With no stream, for all of them.
  void wait(std::optional<int> stream = std::nullopt);

  void hold(double patience, gpu::Streams streams);
  bool keep_holding();
  void release();

  void begin_capture() { captured_.emplace(); }
  std::vector<Queued> end_capture();
  void replay(const std::vector<Queued>& graph);

  // How often the other process takes the GPU during this much more work.
  double preemptions_during(double microseconds);

  void refuse_launch(std::string reason) { last_error_ = std::move(reason); }
  void lose_device() { lost_ = true; }
  bool lost() const { return lost_; }
  void forget_error() { last_error_.clear(); }
  // Throws as the runtime's layer does.
  void check();

  Machine machine;
  Card card;
  Counters counters;
  std::vector<gpu::Operation> traced;
  bool profiled = false;

 private:
  struct Queue {
    std::deque<Queued> operations;
    double free_at = 0;
  };
  struct Step {
    Queue* queue;
    double at;
  };

  void enqueue(Queued operation);
  std::optional<Step> next_step();
  std::optional<double> time_of_next_step(const Queue& queue) const;
  void take(const Step& step);
  void take_next_step();
  double length_of(const Queued& operation);
  void finish(const Queued& operation, double end);

  double now_ = 0;
  double worked_ = 0;
  double other_thread_launched_at_ = 0;
  std::map<int, Queue> queues_;
  std::uint64_t issued_ = 0;
  std::uint64_t noise_draws_ = 0;
  std::set<std::string> loaded_kernels_;
  std::optional<std::vector<Queued>> captured_;
  double last_beat_ = 0;
  double all_held_until_ = 0;
  bool holds_all_ = false;
  bool released_ = false;
  bool expired_ = false;
  std::string last_error_;
  bool lost_ = false;
};

// All devices of the machine share it.
Simulator& simulator();

}  // namespace assay::fake
