// The inputs on which an operator is tried. They are made on the host, so a seed gives the same ones
// anywhere.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assay/case.hpp"
#include "number/format.hpp"

namespace assay::verify {

enum class Distribution : std::uint8_t {
  given,
  centred,
  small,
  large,
  edge_columns,
  edge_rows,
  negative,
  large_mean,
  heavy_tailed,
  corners,
  opposed,
  near_one,
  moderate,
};
inline constexpr int distribution_count = static_cast<int>(Distribution::moderate) + 1;

// Says how every input of one call is made.
struct Draw {
  // What a reference gets that has refused a distribution at every scale.
  enum class Fallback : std::uint8_t { none, within_given_range, scaled_given };

  Distribution distribution = Distribution::given;
  std::uint64_t seed = 0;
  double scale = 1;  // below 1 where the reference overflows otherwise
  Fallback fallback = Fallback::none;
  std::optional<std::size_t> only = std::nullopt;  // every other input stays as it was given

  // Such as "small inputs".
  std::string text() const;
};

// One input, as the user gave it. Its contiguous values are on the host, and must outlast this.
class Input {
 public:
  // A parameter, such as a layer's weight, keeps its size in every draw, since a deep network would overflow.
  // A cotangent is always centred, since ones would make the gradient of a softmax or a norm zero.
  enum class Role : std::uint8_t { data, parameter, cotangent, pinned };

  Input(const void* given, Format format, std::vector<std::size_t> shape, Role role,
        std::optional<Range> range = std::nullopt);

  // Integers and masks are neither drawn nor perturbed.
  bool is_exact() const { return is_exact_; }
  bool is_constant() const { return low_ == high_; }
  // Whether its given values have one sign and its draws do not.
  bool can_keep_sign() const;
  void keep_sign();
  // If those are integers that each choose a class of this input, as a loss's labels do, one draw favours the
  // chosen classes. Otherwise the labels would hardly affect a mean over many rows.
  void find_labels(const Input& labels);
  // `place` is this input's among those of the call. `values` has room for all of them.
  void fill(const Draw& draw, std::size_t place, void* values) const;

 private:
  // Kernels rely on these, as in a rotary embedding's table, so draws keep them.
  enum class Structure : std::uint8_t { none, symmetric, equal_halves, equal_pairs };

  double given(std::size_t index) const { return format_.decode(format_.load(given_, index)); }
  bool is_kept(double value) const { return !std::isfinite(value) || (keeps_zeros_ && value == 0); }
  void survey();
  void find_structure();
  // Returns the index whose value this one repeats, or else itself.
  std::size_t original_of(std::size_t index, Structure structure) const;
  double drawn(const Draw& draw, std::size_t place, std::uint64_t seed, std::size_t index) const;
  double edge_gain(std::size_t index, bool of_rows) const;
  bool is_labelled(std::size_t index) const;

  const void* given_;
  Format format_;
  std::vector<std::size_t> shape_;
  std::size_t size_ = 1;
  Role role_;
  std::optional<Range> range_;
  // These describe the finite values that were given.
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
  double scale_ = 1;  // their rms, to a power of two
  bool is_exact_ = false;
  bool keeps_zeros_ = false;  // there are so many that they are a pattern, as in a triangular matrix
  Structure structure_ = Structure::none;
  const Input* labels_ = nullptr;
  std::size_t classes_ = 0;
  std::size_t class_stride_ = 0;
};

}  // namespace assay::verify
