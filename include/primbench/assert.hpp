#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "primbench/exit.hpp"

// PRIMBENCH_ASSERT(actual, expected[, tolerance]) compares two numbers, or two sequences of them. If they
// differ it says how, and exits with 1.
#define PRIMBENCH_ASSERT(...) (::primbench::detail::assert_equal({__FILE__, __LINE__}, __VA_ARGS__))

namespace primbench::detail {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

// Any arithmetic value, exactly.
struct number {
  enum class kind : std::uint8_t { boolean, integer, f32, f64, extended };

  kind type;
  long double value;
  uint128 magnitude;  // of an integer, which the value may have rounded
};

// Not inline: Clang would widen a half to long double in one step, with a routine that older runtimes lack.
number from_float(float value);

template <class T>
inline constexpr bool is_integer =
    std::is_integral_v<T> || std::is_same_v<T, int128> || std::is_same_v<T, uint128>;

template <class T, class = void>
inline constexpr bool wraps_number = false;
template <class T>
inline constexpr bool
    wraps_number<T, std::enable_if_t<std::is_arithmetic_v<decltype(+std::declval<const T&>())>>> = true;

template <class T>
number to_number(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return to_number(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (is_integer<T>) {
    const auto rounded = static_cast<long double>(value);
    const auto bits = static_cast<uint128>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number
    return {std::is_same_v<T, bool> ? number::kind::boolean : number::kind::integer, rounded,
            rounded < 0 ? 0 - bits : bits};
  } else if constexpr (std::is_same_v<T, long double>) {
    return {number::kind::extended, value, 0};
  } else if constexpr (std::is_same_v<T, double>) {
    return {number::kind::f64, value, 0};
  } else if constexpr (std::is_same_v<T, float> || (sizeof(T) <= 2 && std::is_constructible_v<float, T>)) {
    // A float holds every half and bfloat16.
    return from_float(static_cast<float>(value));
  } else {
    // A wrapper, such as std::atomic or a reference to device memory, gives up its value to a plus sign.
    static_assert(wraps_number<T>, "PRIMBENCH_ASSERT compares two numbers, or two sequences of numbers");
    return to_number(+value);
  }
}

struct mismatch {
  std::optional<std::size_t> index;  // in a sequence
  number actual;
  number expected;
  double tolerance;
};

// A failure prints a sequence of up to this many whole.
inline constexpr std::size_t most_printed = 64;
using printed_values = std::optional<std::vector<number>>;

bool matches(const number& actual, const number& expected, double tolerance);
[[noreturn]] void fail_values(source_line where, const mismatch& found, const printed_values& actual);
[[noreturn]] void fail_sizes(source_line where, std::size_t actual_size, std::size_t expected_size,
                             const printed_values& actual);

// An iterator's own value type sees through proxies, such as those of std::vector<bool>. Not all have one.
template <class Iterator, class = void>
struct value_of {
  using type = std::decay_t<decltype(*std::declval<Iterator&>())>;
};
template <class Iterator>
struct value_of<Iterator, std::void_t<typename std::iterator_traits<Iterator>::value_type>> {
  using type = typename std::iterator_traits<Iterator>::value_type;
};

template <class Sequence>
using element_of = typename value_of<decltype(std::begin(std::declval<const Sequence&>()))>::type;

template <class T, class = void>
inline constexpr bool is_sequence = false;
template <class T>
inline constexpr bool is_sequence<T, std::void_t<decltype(std::begin(std::declval<const T&>()))>> = true;

template <class Sequence>
std::size_t size_of(const Sequence& sequence) {
  std::size_t size = 0;
  for (auto at = std::begin(sequence); at != std::end(sequence); ++at) ++size;
  return size;
}

template <class Sequence>
printed_values values_to_print(const Sequence& sequence) {
  if (size_of(sequence) > most_printed) return std::nullopt;
  std::vector<number> values;
  for (auto at = std::begin(sequence); at != std::end(sequence); ++at)
    values.push_back(to_number<element_of<Sequence>>(*at));
  return values;
}

template <class Actual, class Expected>
bool is_match(const Actual& actual, const Expected& expected, double tolerance) {
  // Outputs have millions of elements, and most are simply equal.
  if constexpr (std::is_same_v<Actual, Expected> && std::is_arithmetic_v<Actual>) {
    if (actual == expected && tolerance >= 0) return true;
  }
  return matches(to_number(actual), to_number(expected), tolerance);
}

template <class Actual, class Expected>
void assert_sequences(source_line where, const Actual& actual, const Expected& expected, double tolerance) {
  if (size_of(actual) != size_of(expected))
    fail_sizes(where, size_of(actual), size_of(expected), values_to_print(actual));
  auto next_expected = std::begin(expected);
  std::size_t index = 0;
  for (auto next = std::begin(actual); next != std::end(actual); ++next, ++next_expected, ++index) {
    const element_of<Actual> got = *next;
    const element_of<Expected> wanted = *next_expected;
    if (!is_match(got, wanted, tolerance))
      fail_values(where, {index, to_number(got), to_number(wanted), tolerance}, values_to_print(actual));
  }
}

template <class Actual, class Expected>
void assert_equal(source_line where, const Actual& actual, const Expected& expected, double tolerance = 0) {
  static_assert(is_sequence<Actual> == is_sequence<Expected>,
                "PRIMBENCH_ASSERT cannot compare a sequence with a single number");
  if constexpr (is_sequence<Actual>) {
    assert_sequences(where, actual, expected, tolerance);
  } else if (!is_match(actual, expected, tolerance)) {
    fail_values(where, {std::nullopt, to_number(actual), to_number(expected), tolerance}, std::nullopt);
  }
}

// A brace list takes the type of the sequence's elements.
template <class Actual>
void assert_equal(source_line where, const Actual& actual, std::initializer_list<element_of<Actual>> expected,
                  double tolerance = 0) {
  assert_sequences(where, actual, expected, tolerance);
}

}  // namespace primbench::detail
