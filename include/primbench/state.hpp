#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "primbench/build.hpp"
#include "primbench/json.hpp"

// The runtime's stream type, without the runtime's header.
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
struct ihipStream_t;
namespace primbench {
using stream_t = ihipStream_t*;
}
#else
struct CUstream_st;
namespace primbench {
using stream_t = CUstream_st*;
}
#endif

namespace primbench {

namespace detail {
class Trial;
}

// NOLINTBEGIN(misc-misplaced-const): it is the pointer that is constant
inline constexpr stream_t default_stream = nullptr;

// One specialization's way to the timer. A copy stands for the same specialization.
class state {
 public:
  explicit state(detail::Trial& trial);

  const stream_t stream;
  const std::size_t size;
  const std::uint32_t seed;

  // What one call does. The items come first, then any reads, then any writes.
  void set_items(std::size_t items);
  template <class T>
  void add_reads(std::size_t count) {
    add_bytes_read(static_cast<double>(count) * sizeof(T));
  }
  template <class T>
  void add_writes(std::size_t count) {
    add_bytes_written(static_cast<double>(count) * sizeof(T));
  }

  // Runs once, after one warm-up call and before any timed one, with the GPU idle.
  void test(std::function<void()> check, detail::testing testing = detail::testing_here);
  // Runs untimed before every call, and may block.
  void run_before_every_iteration(std::function<void()> reset);
  // Times the call and records the row.
  void run(std::function<void()> call);

  // Of the latest row, or 0 if there is none.
  double get_last_bytes_per_second() const;

 private:
  void add_bytes_read(double bytes);
  void add_bytes_written(double bytes);

  detail::Trial& trial_;
};
// NOLINTEND(misc-misplaced-const)

struct benchmark_interface {
  virtual ~benchmark_interface() = default;

  // Has an "algo", which all of a program's benchmarks share. The other keys make the name.
  virtual json meta() const = 0;
  virtual void run(state& state) = 0;
};

}  // namespace primbench
