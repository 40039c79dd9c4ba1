#include "suite/check/reference.hpp"

#include <algorithm>
#include <array>

#include "suite/check/arithmetic.hpp"

namespace assay::suite {
namespace {

constexpr unsigned lanes = 32;
constexpr int most_steps = 1 << 16;  // of all the threads together, which takes about a millisecond

Signature shuffled(const Work& work, unsigned thread) {
  Signature signature;
  for (int step = 0; step < work.steps; ++step)
    signature.add(shared_word(work, thread ^ lane_mask(step), step));
  return signature;
}

Signature stored(const Work& work, unsigned thread) {
  Signature signature;
  for (int step = 0; step < work.steps; ++step) {
    for (unsigned i = thread; i < work.shared_words; i += Work::threads)
      signature.add(stored_word(work, i, step));
  }
  return signature;
}

Signature updated(const Work& work, unsigned thread) {
  std::uint32_t sum = 0;
  std::uint32_t parity = 0;
  std::uint32_t greatest = 0;
  std::uint32_t global_sum = 0;
  for (int step = 0; step < work.steps; ++step) {
    const std::uint32_t word = shared_word(work, thread, step);
    sum += word;
    parity ^= word;
    greatest = std::max(greatest, word);
    if (step < steps_with_global_atomics) global_sum += word;
  }
  Signature signature;
  for (const std::uint32_t word : {sum, parity, greatest, global_sum}) signature.add(word);
  return signature;
}

Signature of_thread(const Work& work, unsigned thread) {
  const Draws draws(work, thread);
  switch (work.unit) {
    case Unit::fp32:
      return compute_alone<Unit::fp32>(draws, work.steps);
    case Unit::fp64:
      return compute_alone<Unit::fp64>(draws, work.steps);
    case Unit::integer:
      return compute_alone<Unit::integer>(draws, work.steps);
    case Unit::special_functions:
      return compute_alone<Unit::special_functions>(draws, work.steps);
    case Unit::conversions:
      return compute_alone<Unit::conversions>(draws, work.steps);
    case Unit::registers:
      return compute_alone<Unit::registers>(draws, work.steps);
    case Unit::shuffles:
      return shuffled(work, thread);
    case Unit::shared_memory:
      return stored(work, thread);
    default:
      return updated(work, thread);
  }
}

// Lane 4i + k holds A[i][k] and B[k][i], and the sums in row i of columns 2k and 2k + 1.
std::vector<Signature> products_of_doubles(const Work& work) {
  std::vector<Draws> draws;
  draws.reserve(lanes);
  for (unsigned lane = 0; lane < lanes; ++lane) draws.emplace_back(work, lane);
  std::vector<Signature> signatures(lanes);
  for (int step = 0; step < work.steps; ++step) {
    std::array<std::array<double, 4>, lanes> held{};
    for (unsigned lane = 0; lane < lanes; ++lane) {
      for (double& value : held[lane]) value = draws[lane].wide();
    }
    for (unsigned i = 0; i < 2 * lanes; ++i) {
      const double a = held[i / 8 * 4 + step % 4][0];
      const double b = held[i % 8 * 4 + step % 4][1];
      signatures[i / 2].add(std::fma(a, b, held[i / 2][2 + i % 2]));
    }
  }
  return signatures;
}

// Returns the elements of a row of A or a column of B, each converted from its bits.
template <class Convert>
auto line_of(const Work& work, unsigned line, Convert convert) {
  const auto width = static_cast<unsigned>(format_of(type_of(work.unit)).width);
  const auto mask = static_cast<std::uint32_t>((std::uint64_t{1} << width % 64) - 1);
  std::vector<decltype(convert(0U))> elements;
  for (unsigned bit = 0; bit < product::line_words * 32; bit += width)
    elements.push_back(convert(product::word_of(work, line, bit / 32) >> bit % 32 & mask));
  return elements;
}

// A lane has two neighbouring columns in every eight, in row lane / 4 and in the eighth after it.
template <class Convert, class Dot>
std::vector<Signature> products(const Work& work, Convert convert, Dot dot) {
  std::vector<decltype(line_of(work, 0, convert))> lines(2 * product::side);
  for (unsigned line = 0; line < lines.size(); ++line) {
    if (line < 16 || line >= product::side) lines[line] = line_of(work, line, convert);
  }
  std::vector<Signature> signatures(lanes);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    decltype(dot(lines[0], lines[0])) sums[product::side / 8][4];
    for (unsigned i = 0; i < product::side / 2; ++i)
      sums[i / 4][i % 4] =
          dot(lines[lane / 4 + i / 2 % 2 * 8], lines[product::side + i / 4 * 8 + lane % 4 * 2 + i % 2]);
    const std::uint32_t hash = product::hash_of(sums, 0);
    for (int step = 0; step < work.steps; ++step) signatures[lane].add(hash);
  }
  return signatures;
}

std::vector<Signature> products_of_bytes(const Work& work) {
  const auto as_signed = [](std::uint32_t bits) { return static_cast<std::int32_t>(bits ^ 128U) - 128; };
  return products(work, as_signed, [](const auto& a, const auto& b) {
    std::int32_t sum = 0;
    for (std::size_t k = 0; k < a.size(); ++k) sum += a[k] * b[k];
    return product::passes * sum;
  });
}

std::vector<Signature> products_of_floats(const Work& work, const matrix::Model& model) {
  const auto as_factor = [&](std::uint32_t bits) { return matrix::factor_of(model, bits); };
  return products(work, as_factor, [&](const auto& a, const auto& b) {
    float sum = 0;
    for (std::size_t done = 0; done < product::passes * a.size(); done += model.depth) {
      const std::size_t first = done % a.size();
      sum = matrix::multiply_add(
          model, [&](int k) { return a[first + k]; }, [&](int k) { return b[first + k]; }, sum);
    }
    return sum;
  });
}

}  // namespace

std::vector<Signature> reference_of(const Work& work, const std::optional<matrix::Model>& model) {
  if (work.unit == Unit::matrix_f64) return products_of_doubles(work);
  if (work.unit == Unit::matrix_i8) return products_of_bytes(work);
  if (needs_model(work.unit)) return model ? products_of_floats(work, *model) : std::vector<Signature>();
  std::vector<Signature> signatures(std::clamp<unsigned>(most_steps / std::max(work.steps, 1), 1, lanes));
  for (unsigned thread = 0; thread < signatures.size(); ++thread)
    signatures[thread] = of_thread(work, thread);
  return signatures;
}

bool agrees_with_reference(Unit unit, const Signature& got, const Signature& expected) {
  // Each term is good to about 2^-20, and each of some thousand additions may round the other way.
  constexpr float tolerance = 1e-4F;
  if (unit != Unit::special_functions) return got.hash == expected.hash;
  return std::abs(got.total - expected.total) <= tolerance * expected.total;
}

}  // namespace assay::suite
