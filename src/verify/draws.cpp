#include "verify/draws.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/os/parallel.hpp"
#include "base/text.hpp"

namespace assay::verify {
namespace {

constexpr std::size_t grain = 1U << 16U;
// Shorter axes are mostly edge.
constexpr std::size_t shortest_with_edges = 8;

constexpr std::array<const char*, distribution_count> distribution_texts = {
    "the given inputs",
    "centred inputs",
    "small inputs",
    "large inputs",
    "inputs with large first and last columns",
    "inputs with large first and last rows",
    "negative inputs",
    "inputs with a large mean",
    "heavy-tailed inputs",
    "inputs dominated by their first and last entries",
    "inputs far from zero",
    "inputs near 1",
    "inputs of a few units",
};

// The sum of four uniform numbers is normal enough, and costs one hash.
double normal(std::uint64_t seed, std::size_t index) {
  const std::uint64_t bits = gpu::random_bits(seed, index);
  std::uint64_t sum = 0;
  for (unsigned shift = 0; shift < 64; shift += 16) sum += bits >> shift & 0xffffU;
  // The fraction keeps every bit of an f64 in play.
  const double fraction = static_cast<double>(bits * 0x9e3779b97f4a7c15ULL >> 11U) * 0x1p-53;
  return (static_cast<double>(sum) + fraction - 2 * 0xffff) * (std::sqrt(3.0) / 0x10000);
}

// A value outside the range is reflected into it, or drawn anew if it has two ends.
double within(Range range, double value, double fraction) {
  if (value >= range.low && value <= range.high) return value;
  if (std::isinf(range.high)) return 2 * range.low - value;
  if (std::isinf(range.low)) return 2 * range.high - value;
  return range.low * (1 - fraction) + range.high * fraction;
}

// Returns finite numbers of the format within the range, so that rounding cannot leave it.
Range bounds_in(const Format& format, Range range) {
  const double largest = format.decode(format.infinity - 1);
  const auto at_least = [&](double bound) {
    return format.decode(format.encode_upward(std::max(bound, -largest)));
  };
  const double low = at_least(range.low);
  return {low, std::max(low, -at_least(-range.high))};
}

}  // namespace

std::string Draw::text() const {
  if (fallback == Fallback::scaled_given) return "a multiple of the given inputs";
  if (fallback == Fallback::within_given_range) return "other inputs within the given range";
  const std::string name = distribution_texts.at(static_cast<std::size_t>(distribution));
  return scale == 1 ? name : formatted("{} (divided by {:g})", name, 1 / scale);
}

Input::Input(const void* given, Format format, std::vector<std::size_t> shape, Role role,
             std::optional<Range> range)
    : given_(given), format_(format), shape_(std::move(shape)), role_(role), range_(range) {
  for (const std::size_t length : shape_) size_ *= length;
  is_exact_ = format_.is_integer() || size_ == 0;
  if (!is_exact_ && role_ != Role::cotangent) survey();
  // A lone number is a scale or a temperature.
  if (size_ == 1 && role_ == Role::data && !range_) {
    role_ = Role::parameter;
    if (can_keep_sign()) keep_sign();
  }
}

void Input::survey() {
  std::mutex mutex;
  double squares = 0;
  std::size_t zeros = 0;
  bool looks_like_a_mask = true;
  os::parallel_for(size_, grain, [&](std::size_t first, std::size_t last) {
    Range own{HUGE_VAL, -HUGE_VAL};
    double own_squares = 0;
    std::size_t own_zeros = 0;
    bool has_mask_values = true;
    for (std::size_t i = first; i < last; ++i) {
      const double value = given(i);
      has_mask_values = has_mask_values && (value == 0 || value == 1 || value <= -9984);  // -1e4 in bf16
      own_zeros += value == 0 ? 1 : 0;
      if (!std::isfinite(value)) continue;
      own = {std::min(own.low, value), std::max(own.high, value)};
      own_squares += value * value;
    }
    const std::scoped_lock lock(mutex);
    low_ = std::min(low_, own.low);
    high_ = std::max(high_, own.high);
    squares += own_squares;
    zeros += own_zeros;
    looks_like_a_mask = looks_like_a_mask && has_mask_values;
  });
  is_exact_ = looks_like_a_mask && zeros > 0 && zeros < size_ && !range_;
  keeps_zeros_ = size_ >= 16 && zeros >= size_ / 4 && zeros < size_;
  if (const double rms = std::sqrt(squares / static_cast<double>(size_)); std::isnormal(rms))
    scale_ = std::exp2(std::round(std::log2(rms)));
  find_structure();
}

void Input::find_structure() {
  if (shape_.empty() || shape_.back() < 4 || is_constant()) return;
  for (const Structure structure : {Structure::symmetric, Structure::equal_halves, Structure::equal_pairs}) {
    const bool is_square = shape_.size() > 1 && shape_.back() == shape_[shape_.size() - 2];
    if (structure == Structure::symmetric ? !is_square : shape_.back() % 2 != 0) continue;
    std::size_t i = 0;
    while (i < size_ && given(i) == given(original_of(i, structure))) ++i;
    if (i == size_) structure_ = structure;
  }
}

std::size_t Input::original_of(std::size_t index, Structure structure) const {
  if (structure == Structure::none) return index;
  if (structure == Structure::equal_pairs) return index - index % 2;
  const std::size_t columns = shape_.back();
  const std::size_t column = index % columns;
  if (structure == Structure::equal_halves) return column < columns / 2 ? index : index - columns / 2;
  const std::size_t row = index / columns % columns;
  return row <= column ? index : index - (row - column) * (columns - 1);
}

bool Input::can_keep_sign() const {
  return !is_exact_ && (role_ == Role::data || role_ == Role::parameter) && !range_ &&
         (low_ >= 0) != (high_ <= 0);
}

void Input::keep_sign() {
  const double least = format_.decode(format_.smallest_normal);
  range_ = low_ >= 0 ? Range{least, HUGE_VAL} : Range{-HUGE_VAL, -least};
}

void Input::find_labels(const Input& labels) {
  if (labels_ != nullptr || is_exact_ || !labels.format_.is_integer() || labels.size_ == 0) return;
  std::size_t stride = 1;
  for (std::size_t axis = shape_.size(); axis-- > 1; stride *= shape_[axis]) {
    std::vector<std::size_t> others = shape_;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(axis));
    if (others != labels.shape_) continue;
    labels_ = &labels;
    classes_ = shape_[axis];
    class_stride_ = stride;
    return;
  }
}

bool Input::is_labelled(std::size_t index) const {
  if (labels_ == nullptr) return false;
  const std::size_t row = index / class_stride_ / classes_ * class_stride_ + index % class_stride_;
  return labels_->format_.load(labels_->given_, row) == index / class_stride_ % classes_;
}

// An edge must outweigh the rest of its axis, for a sum that leaves it out to show. Every axis but the last
// counts as rows. Those are often summed with one sign, as in a loss, which takes a greater gain.
double Input::edge_gain(std::size_t index, bool of_rows) const {
  std::size_t longest = 1;
  std::size_t longest_edge = 1;
  for (auto length = shape_.rbegin(); length != shape_.rend(); index /= *length++) {
    if (*length < shortest_with_edges || (shape_.size() > 1 && of_rows == (length == shape_.rbegin())))
      continue;
    longest = std::max(longest, *length);
    if (index % *length == 0 || index % *length == *length - 1)
      longest_edge = std::max(longest_edge, *length);
  }
  const double share = static_cast<double>(longest_edge) / static_cast<double>(longest);
  if (longest == 1) return 1;
  return of_rows ? 64 * share : 16 * std::sqrt(share);
}

// No value is over 1,024 times the given size, since sound kernels mask their scores with as little as -1e6.
double Input::drawn(const Draw& draw, std::size_t place, std::uint64_t seed, std::size_t index) const {
  const double z = normal(seed, index);
  if (role_ == Role::cotangent) return z * draw.scale;
  if (role_ == Role::parameter) {
    const double value = is_constant() ? low_ + z * scale_ / 2 : z * scale_;
    // Positive weights make all of a layer's outputs negative, and large ones keep a deep network's first
    // layers in play.
    if (draw.distribution == Distribution::opposed && shape_.size() > 1) return std::abs(value);
    if (draw.distribution == Distribution::corners && shape_.size() > 1)
      return value * std::max(1.0, 3 * draw.scale);
    return draw.distribution == Distribution::small && size_ > 1 ? value / 32 : value;
  }
  const double unit = draw.scale * std::max(scale_, 1.0);
  const double side =
      place % 2 == 0 ? 1 : -1;  // so that two inputs differ much, and their product is negative
  switch (draw.distribution) {
    case Distribution::small:
      return z * std::min(scale_, 1.0) / 1024;
    case Distribution::large:
      return z * unit * 64;
    case Distribution::edge_columns:
    case Distribution::edge_rows:
      return z * unit * edge_gain(index, draw.distribution == Distribution::edge_rows);
    case Distribution::negative:
      return -unit * (0.25 + std::abs(z));
    case Distribution::large_mean:
      return draw.scale * (z + (format_.digits >= 24 ? 4096 : 32));
    case Distribution::heavy_tailed: {
      const double root = std::sqrt(gpu::random_fraction(~seed, index));
      return unit * std::clamp(z / (root * std::sqrt(root)), -1024.0, 1024.0);
    }
    case Distribution::corners:
      return index == 0 || index == size_ - 1 ? unit * (4 * z + side * 32)
                                              : z * unit * std::min(1.0, 128 / static_cast<double>(size_));
    case Distribution::opposed:
      return draw.scale * (2 * z - side * 128);
    case Distribution::near_one:
      return draw.scale * (1 + z / 16);
    case Distribution::moderate:
      return (is_labelled(index) ? z / 2 + std::sqrt(std::log(static_cast<double>(classes_))) : z) * unit * 4;
    default:
      return z * draw.scale * scale_;
  }
}

void Input::fill(const Draw& draw, std::size_t place, void* values) const {
  const bool stays = draw.distribution == Distribution::given || draw.only.value_or(place) != place;
  if (is_exact_ || role_ == Role::pinned || (stays && role_ != Role::cotangent)) {
    if (size_ > 0) std::memcpy(values, given_, size_ * format_.bytes());
    return;
  }
  const auto kind = static_cast<std::uint64_t>(draw.distribution);
  const std::uint64_t seed = gpu::random_bits(gpu::random_bits(draw.seed, kind), place);
  const Draw::Fallback fallback = role_ == Role::cotangent ? Draw::Fallback::none : draw.fallback;
  const std::optional<Range> range =
      fallback == Draw::Fallback::within_given_range && !range_ ? Range{low_, high_} : range_;
  const Range bounds = bounds_in(format_, range.value_or(Range{-HUGE_VAL, HUGE_VAL}));

  os::parallel_for(size_, grain, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      double value = role_ == Role::cotangent ? 1 : given(i);
      if (!is_kept(value)) {
        const std::size_t original = original_of(i, structure_);
        value = fallback == Draw::Fallback::scaled_given ? value * (1 + static_cast<double>(kind) / 16)
                                                         : drawn(draw, place, seed, original);
        if (range) value = within(*range, value, gpu::random_fraction(seed + 1, original));
        value = std::clamp(value, bounds.low, bounds.high);
      }
      format_.store(values, i, format_.encode(value));
    }
  });
}

}  // namespace assay::verify
