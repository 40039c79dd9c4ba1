// The rate of fused multiply-adds, without tensor cores. Every thread of one full wave runs independent
// chains that touch no memory. No recurrence forgets, so one flipped bit or missing step changes the result.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "assay/assay.hpp"
#include "assay/record.hpp"
#include "gpu/half.cuh"
#include "number/format.hpp"
#include "suite/common/compiler_hints.cuh"
#include "suite/common/elapsed.cuh"
#include "suite/common/growth.hpp"
#include "suite/common/repeated.cuh"

namespace assay::suite {
namespace {

constexpr int block_size = 256;
constexpr int chains = 8;
constexpr int steps_unrolled = 128;       // so the loop's own instructions are 0.3% of all
constexpr int steps_at_f32_rate = 32768;  // about 2 ms on a large card
constexpr int distinct_starts = 61;       // a prime, so that neighbouring threads and warps differ

// A thread's own operands, which only the 16-bit types use.
template <class T>
struct Factors {
  T up;
  T down;
  T last_down;  // for a round's last step
};

// What each type does: `step` is step `i` of a round on the device, and `end` is where one lane must end.
template <class T>
struct Recurrence {
  using Register = T;
  static constexpr int least_architecture = 0;
  static constexpr T rate = growth_rate<T>(steps_at_f32_rate);
  static T start(double fraction) { return with_room_to_grow(static_cast<T>(8 * fraction - 4)); }
  static __device__ T step(T x, int /*i*/, const Factors<T>& /*own*/) { return grown(x, rate); }
  static T end(T x, int steps) {
    for (int step = 0; step < steps; ++step) x = grown(x, rate);
    return x;
  }
};

// Given constants, the compiler would fold many steps into one, or drop the multiplication. AMD's also
// sees through constant memory that the host never writes.
__constant__ std::uint32_t multiplier = 1664525;
__constant__ std::uint32_t increment = 1013904223;
// Pairs of 1.6 and of -1.33, whose mantissas have few bits in common. Hopper runs a multiply-add that spreads
// one value over both lanes at half the rate.
constexpr double up_multiplier = 1.6;
constexpr double down_multiplier = -4.0 / 3;
__constant__ std::uint32_t f16_multipliers[] = {0x3e663e66, 0xbd55bd55};
[[maybe_unused]] __constant__ std::uint32_t bf16_multipliers[] = {0x3fcd3fcd, 0xbfabbfab};

// A linear congruential generator with the full period.
template <>
struct Recurrence<std::int32_t> {
  using Register = std::uint32_t;
  static constexpr int least_architecture = 0;
  static std::int32_t start(double fraction) { return static_cast<std::int32_t>(fraction * 0x1p31); }
  static __device__ Register step(Register x, int /*i*/, const Factors<Register>& /*own*/) {
    return x * opaque(multiplier) + opaque(increment);
  }
  static std::int32_t end(std::int32_t x, int steps) {
    for (int step = 0; step < steps; ++step) x = static_cast<std::int32_t>(x * 1664525LL + 1013904223LL);
    return x;
  }
};

// Sixteen bits have no room to grow. These chains stay among the numbers whose last place is 1, and go up and
// down by products of full mantissas that round to the same whole number. In every eighth round the last step
// goes down by one less, so the result also counts the rounds.
constexpr int rounds_a_count = 8;

template <class T>
struct Swinging {
  static double least() { return std::ldexp(1.0, format_of(element_of<T>()).digits - 1); }
  static T narrowed(double value) {
    return gpu::from_bits<T>(static_cast<std::uint16_t>(format_of(element_of<T>()).encode(value)));
  }
  static double widened(T x) { return format_of(element_of<T>()).decode(gpu::bit_cast<std::uint16_t>(x)); }

  static T start(double fraction) { return narrowed(std::floor(least() * (1 + 0.3 * fraction)) + 1); }
  static T end(T x, int steps) {
    const int counted = gpu::divide_up(steps / steps_unrolled, rounds_a_count);
    return narrowed(widened(x) + counted);
  }

  // A product is up to 0.3 from its whole number before its factor is rounded, and under 0.5 after. So a
  // wrong low bit in a multiplier makes some threads' products round the other way.
  static Factors<T> factors(std::uint64_t seed) {
    const double swing = std::floor(least() * (0.15 + 0.2 * gpu::random_fraction(seed, 0)));
    const auto factor = [&](double product, double multiplier, int draw) {
      return narrowed((product + 0.6 * gpu::random_fraction(seed, draw) - 0.3) /
                      widened(narrowed(multiplier)));
    };
    return {factor(swing, up_multiplier, 1), factor(-swing, down_multiplier, 2),
            factor(1 - swing, down_multiplier, 3)};
  }

  template <class Register>
  static __device__ Register swing(const Register& x, int i, const Factors<Register>& own,
                                   const std::uint32_t* multipliers) {
    const Register& down = i == steps_unrolled - 1 ? own.last_down : own.down;
    return __hfma2(i % 2 == 0 ? own.up : down, reinterpret_cast<const Register&>(multipliers[i % 2]), x);
  }
};

template <>
struct Recurrence<__half> : Swinging<__half> {
  using Register = __half2;
  static constexpr int least_architecture = 53;
  static __device__ Register step(const Register& x, int i, const Factors<Register>& own) {
    return swing(x, i, own, f16_multipliers);
  }
};

#if !ASSAY_HIP
template <>
struct Recurrence<gpu::Bfloat16> : Swinging<gpu::Bfloat16> {
  using Register = __nv_bfloat162;
  static constexpr int least_architecture = 80;
  static __device__ Register step(Register x, [[maybe_unused]] int i,
                                  [[maybe_unused]] const Factors<Register>& own) {
#if __CUDA_ARCH__ >= 800
    x = swing(x, i, own, bf16_multipliers);
#endif
    return x;
  }
};
#endif

// Also notes the highest clock of any launch. The last block measures it, since that block ends last.
template <class T, class Register = typename Recurrence<T>::Register>
__global__ void __launch_bounds__(block_size)
    multiply_add(const Register* starts, const Factors<Register>* factors, Register* ends, int steps,
                 unsigned* highest_khz) {
  __shared__ KernelTimer timer;  // in shared memory it takes no registers
  const auto keeps_time = [] { return blockIdx.x == gridDim.x - 1 && threadIdx.x == 0; };
  if (keeps_time()) timer.start();
  const auto slot = [](int chain) { return chain * gpu::thread_count() + gpu::thread_index(); };
  Register x[chains];
  for (int chain = 0; chain < chains; ++chain)
    x[chain] = starts[static_cast<unsigned>(slot(chain)) % distinct_starts];
  const Factors<Register> own = factors[threadIdx.x % distinct_starts];
#pragma unroll 1
  for (int done = 0; done < steps; done += steps_unrolled) {
    const bool counts = static_cast<unsigned>(done) % (rounds_a_count * steps_unrolled) == 0;
    const Factors<Register> now{own.up, own.down, counts ? own.last_down : own.down};
#pragma unroll
    for (int i = 0; i < steps_unrolled * chains; ++i)
      x[i % chains] = Recurrence<T>::step(x[i % chains], i / chains, now);
  }
  for (int chain = 0; chain < chains; ++chain) ends[slot(chain)] = x[chain];
  if (!keeps_time()) return;
  if (const Elapsed took = timer.elapsed(); took.nanoseconds > 0)
    atomicMax(highest_khz, static_cast<unsigned>(took.cycles * 1'000'000 / took.nanoseconds));
}

// The two lanes of a register are neighbours.
template <class T>
Buffer<T> factors_for(Case& c) {
  std::vector<T> factors(distinct_starts * 3 * 2);  // NOLINT(misc-const-correctness)
  if constexpr (sizeof(T) == 2) {
    for (int lane = 0; lane < 2 * distinct_starts; ++lane) {
      const Factors<T> own = Recurrence<T>::factors(gpu::random_bits(~c.seed(), lane));
      T* first = &factors[lane / 2 * 6 + lane % 2];
      first[0] = own.up;
      first[2] = own.down;
      first[4] = own.last_down;
    }
  }
  return c.input(factors);
}

template <class T>
void measure_type(Case& c, double peak) {
  using Register = typename Recurrence<T>::Register;
  constexpr int lanes = sizeof(T) == 2 ? 2 : 1;
  const int architecture = gpu::compiled_architecture(multiply_add<T>);
  if (!ASSAY_HIP && architecture < Recurrence<T>::least_architecture) {
    c.skip("it needs code built for sm_" + std::to_string(Recurrence<T>::least_architecture) + " or later");
  }
  // Fewer steps for a slow type keep the launch short: consumer cards run f64 64 times slower.
  const double pace = peak > 0 ? std::min(1.0, peak / lanes / c.device().peaks.f32) : 0.25;
  const int steps =
      gpu::divide_up(static_cast<int>(steps_at_f32_rate * pace), steps_unrolled) * steps_unrolled;
  const int blocks = gpu::resident_blocks(multiply_add<T>, block_size, c.device());

  std::vector<T> first(distinct_starts * lanes);
  for (std::size_t i = 0; i < first.size(); ++i)
    first[i] = Recurrence<T>::start(gpu::random_fraction(c.seed(), i));
  std::vector<T> last = first;
  for (T& x : last) x = Recurrence<T>::end(x, steps);
  const auto starts = c.input(first);
  const auto ends = c.output<T>(static_cast<std::size_t>(blocks) * block_size * chains * lanes);
  c.expect(ends, repeated(c, c.input(last), ends.size()));
  const auto factors = factors_for<T>(c);
  const auto highest_khz = c.scratch<unsigned>(1);
  c.bytes(0);
  c.measure([&] {
    multiply_add<T><<<blocks, block_size, 0, c.stream()>>>(
        reinterpret_cast<const Register*>(starts.data()),
        reinterpret_cast<const Factors<Register>*>(factors.data()), reinterpret_cast<Register*>(ends.data()),
        steps, highest_khz.data());
  });

  // A card can run a step above the highest clock that it reports, and this kernel would then pass the peak.
  const double mhz = highest_khz.download().front() / 1e3;
  if (mhz > 0) c.metric("highest_clock", mhz, "MHz");
  const double count = 2.0 * steps * static_cast<double>(ends.size());
  c.flops(count, element_of<T>());  // for the unit
  c.flops(count, peak * std::max(1.0, mhz / c.device().clock_mhz));
}

void instr_throughput(Case& c) {
  const auto type = c.get<std::string>("type");
  const Peaks& peaks = c.device().peaks;
  if (type == "f16") measure_type<__half>(c, peaks.f16);
  if (type == "bf16")
    GPU_EITHER(measure_type<gpu::Bfloat16>(c, peaks.bf16), c.skip("HIP has no bfloat16 multiply-add"));
  if (type == "f32") measure_type<float>(c, peaks.f32);
  if (type == "f64") measure_type<double>(c, peaks.f64);
  if (type == "i32") measure_type<std::int32_t>(c, peaks.i32);
}

ASSAY_BENCH(instr_throughput)
    .name("InstrThroughput")
    .order(17)
    .choices("type", {"f16", "bf16", "f32", "f64", "i32"})
    .headline({30, "FP32", "flops", Subsystem::cores, true}, {{"type", "f32"}})
    .headline({40, "FP64", "flops", Subsystem::cores}, {{"type", "f64"}});

}  // namespace
}  // namespace assay::suite
