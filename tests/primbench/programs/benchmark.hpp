// What the programs on the fake GPU share.
#pragma once

#include <primbench.hpp>

#include <utility>

#include "fake/gpu.hpp"

using Body = std::function<void(primbench::state&)>;

class Benchmark : public primbench::benchmark_interface {
 public:
  Benchmark(primbench::json meta, Body body) : meta_(std::move(meta)), body_(std::move(body)) {}

 private:
  primbench::json meta() const override { return meta_; }
  void run(primbench::state& state) override { body_(state); }

  primbench::json meta_;
  Body body_;
};

inline primbench::json meta_of(const std::string& type) {
  return primbench::json{}.add("algo", "copy").add("type", type);
}

// 1,000 items of 12 bytes, in a millisecond.
inline void copy(primbench::state& state) {
  state.set_items(1000);
  state.add_reads<int>(1000);
  state.add_reads<char>(4000);
  state.add_writes<short>(1500);
  state.add_writes<char>(1000);
  state.run([] { assay::fake::launch("copy", 1000); });
}

inline void queue(const std::string& type, Body body = copy) {
  primbench::executor::queue<Benchmark>(meta_of(type), std::move(body));
}

void run_steps(int argc, char** argv);
