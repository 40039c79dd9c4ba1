// What a multiprocessor is asked to compute in a vote. The host and the kernels share these definitions.
#pragma once

#include <array>
#include <cstdint>

#include "assay/element.hpp"
#include "base/portable.hpp"

namespace assay::suite {

// The parts of a multiprocessor that vote.
enum class Unit : std::uint8_t {
  fp32,
  fp64,
  integer,
  special_functions,
  conversions,
  shuffles,
  registers,
  shared_memory,
  atomics,
  matrix_f64,
  matrix_tf32,
  matrix_f16,
  matrix_bf16,
  matrix_fp8,
  matrix_i8,
};
inline constexpr std::array unit_names = {"fp32",        "fp64",       "integer",     "special_functions",
                                          "conversions", "shuffles",   "registers",   "shared_memory",
                                          "atomics",     "matrix_f64", "matrix_tf32", "matrix_f16",
                                          "matrix_bf16", "matrix_fp8", "matrix_i8"};

inline const char* to_string(Unit unit) { return unit_names.at(static_cast<std::size_t>(unit)); }

inline bool is_matrix_unit(Unit unit) { return unit >= Unit::matrix_f64; }

// Returns the type that a matrix unit multiplies.
ASSAY_HOST_DEVICE constexpr Element type_of(Unit unit) {
  if (unit == Unit::matrix_tf32) return Element::tf32;
  if (unit == Unit::matrix_f16) return Element::f16;
  if (unit == Unit::matrix_bf16) return Element::bf16;
  if (unit == Unit::matrix_fp8) return Element::e4m3;
  return unit == Unit::matrix_i8 ? Element::i8 : Element::f64;
}

// A planted fault, which shows that the vote would notice a real one. It flips bits of one result.
struct Fault {
  int multiprocessor = -1;  // -1 plants nothing
  unsigned thread = 0;
  int step = 0;
  std::uint32_t bits = 1;
  long long delay_cycles = 0;  // makes the multiprocessor slow too
};

// Every block does the same work, and every thread of a block has data of its own.
struct Work {
  static constexpr unsigned threads = 256;

  Unit unit;
  std::uint64_t seed;
  int steps;
  unsigned shared_words;  // all that a block can have
  Fault fault;
};

// A hash of all of a thread's results. A change to any one of them always changes it.
struct Signature {
  std::uint32_t hash = 0;
  float total = 0;  // the sum of the results that the host can only approximate

  // Without the rotation, two flips of a sign bit would cancel.
  ASSAY_HOST_DEVICE void add(std::uint32_t bits) { hash = (hash << 13U | hash >> 19U) * 0x9e3779b1U + bits; }
  ASSAY_HOST_DEVICE void add(float value, std::uint32_t flip = 0) {
    add(gpu::bit_cast<std::uint32_t>(value) ^ flip);
  }
  ASSAY_HOST_DEVICE void add(double value, std::uint32_t flip = 0) {
    const auto bits = gpu::bit_cast<std::uint64_t>(value);
    add(static_cast<std::uint32_t>(bits) ^ flip);
    add(static_cast<std::uint32_t>(bits >> 32U));
  }
};

// One block's answer.
struct Ballot {
  unsigned multiprocessor;
  long long duration;  // in nanoseconds, or under HIP in cycles
  Signature signatures[Work::threads];
};

// One thread's random operands, and the fault that is planted in it.
class Draws {
 public:
  ASSAY_HOST_DEVICE Draws(const Work& work, unsigned thread, int multiprocessor = -2)
      : state_(gpu::random_bits(work.seed, thread) | 1U),
        faulty_step_(multiprocessor == work.fault.multiprocessor && thread == work.fault.thread
                         ? work.fault.step
                         : -1),
        faulty_bits_(work.fault.bits) {}

  // Returns the bits to flip in a result of this step.
  ASSAY_HOST_DEVICE std::uint32_t flip(int step) const { return step == faulty_step_ ? faulty_bits_ : 0; }

  ASSAY_HOST_DEVICE std::uint32_t word() {
    state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<std::uint32_t>(state_ >> 32U);
  }

  // These two have any sign and any mantissa. Their exponents lie on both sides of the bias, so that every
  // bit of the exponent changes too.
  ASSAY_HOST_DEVICE float single() { return gpu::bit_cast<float>((word() & 0x87ffffffU) + (120U << 23U)); }
  ASSAY_HOST_DEVICE double wide() {
    const std::uint64_t high = (word() & 0x81ffffffU) + (1008U << 20U);
    return gpu::bit_cast<double>(high << 32U | word());
  }

 private:
  std::uint64_t state_;
  int faulty_step_;
  std::uint32_t faulty_bits_;
};

// Returns a random word for data that one thread writes and another reads.
ASSAY_HOST_DEVICE inline std::uint32_t shared_word(const Work& work, unsigned place, int step) {
  const std::uint32_t mixed =
      (place + (static_cast<unsigned>(step) << 20U) + static_cast<std::uint32_t>(work.seed)) * 0x9e3779b1U;
  return (mixed ^ mixed >> 15U) * 0x85ebca6bU;
}

// The matrix units multiply 128 rows of A by 128 columns of B, each 128 bytes long.
namespace product {

constexpr int side = 128;
constexpr int line_words = 32;
constexpr int passes = 2;  // over the lines in one step, so that the second adds to sums that are not zero

// Returns a word of A or, from line `side` on, of B. Its numbers are drawn as those of `Draws` are.
ASSAY_HOST_DEVICE inline std::uint32_t word_of(const Work& work, unsigned line, unsigned word) {
  const auto bits = static_cast<std::uint32_t>(gpu::random_bits(work.seed, line * line_words + word));
  if (work.unit == Unit::matrix_tf32) return (bits & 0x83ffe000U) + (124U << 23U);
  if (work.unit == Unit::matrix_f16) return (bits & 0x9fff9fffU) + (12U << 10U) * 0x10001U;
  if (work.unit == Unit::matrix_bf16) return (bits & 0x83ff83ffU) + (124U << 7U) * 0x10001U;
  return work.unit == Unit::matrix_fp8 ? (bits & 0xbfbfbfbfU) + (4U << 3U) * 0x1010101U : bits;
}

// Hashes a thread's sums in four chains, so that it takes less time than the product.
template <class Sum>
ASSAY_HOST_DEVICE std::uint32_t hash_of(const Sum (&sums)[side / 8][4], std::uint32_t flip) {
  Signature chains[4];
  for (int group = 0; group < side / 8; ++group) {
    for (int i = 0; i < 4; ++i)
      chains[i].add(gpu::bit_cast<std::uint32_t>(sums[group][i]) ^ (group + i == 0 ? flip : 0));
  }
  for (int i = 1; i < 4; ++i) chains[0].add(chains[i].hash);
  return chains[0].hash;
}

}  // namespace product

}  // namespace assay::suite
