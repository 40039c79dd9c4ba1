// The inputs on which an operator is tried.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assay/case.hpp"
#include "gpu/device.hpp"
#include "number/drawn_array.hpp"

namespace assay::verify {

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
  using Role = DrawnArray::Role;

  Input(const void* given, Format format, std::vector<std::size_t> shape, Role role,
        std::optional<Range> range = std::nullopt);

  // Integers and masks are neither drawn nor perturbed.
  bool is_exact() const { return is_exact_; }
  bool is_constant() const { return array_.low == array_.high; }
  // Whether its given values have one sign and its draws do not.
  bool can_keep_sign() const;
  void keep_sign();
  // Takes those as its labels, if they are integers with its shape but for one axis. They must outlast this.
  void find_labels(const Input& labels);
  // `place` is this input's among those of the call. `values` has room for all of them. If it is in a GPU's
  // memory, it must hold the given ones.
  void fill(const Draw& draw, std::size_t place, void* values, gpu::Memory* memory = nullptr) const;

 private:
  void survey();
  void find_structure();
  DrawnArray drawn_for(const Draw& draw, std::size_t place) const;

  DrawnArray array_;
  std::vector<std::size_t> shape_;
  std::optional<Range> range_;
  bool is_exact_ = false;
};

}  // namespace assay::verify
