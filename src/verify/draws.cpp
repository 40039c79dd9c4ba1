#include "verify/draws.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/os/parallel.hpp"
#include "base/text.hpp"
#include "gpu/allocation.hpp"

namespace assay::verify {
namespace {

constexpr std::size_t grain = 1U << 16U;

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
    : shape_(std::move(shape)), range_(range) {
  array_.given = given;
  array_.format = format;
  array_.role = role;
  // Any further axes are merged into one.
  for (auto length = shape_.rbegin(); length != shape_.rend(); ++length) {
    array_.size *= *length;
    if (array_.dimensions < ArrayView::most_dimensions) array_.shape[array_.dimensions++] = 1;
    array_.shape[array_.dimensions - 1] *= *length;
  }
  is_exact_ = format.is_integer() || format == format_of(Element::e8m0) || array_.size == 0;
  if (!is_exact_ && role != Role::cotangent) survey();
  // A lone number is a scale or a temperature.
  if (array_.size == 1 && role == Role::data && !range_) {
    array_.role = Role::parameter;
    if (can_keep_sign()) keep_sign();
  }
}

void Input::survey() {
  const std::size_t size = array_.size;
  std::mutex mutex;
  double squares = 0;
  std::size_t zeros = 0;
  bool looks_like_a_mask = true;
  os::parallel_for(size, grain, [&](std::size_t first, std::size_t last) {
    Range own{HUGE_VAL, -HUGE_VAL};
    double own_squares = 0;
    std::size_t own_zeros = 0;
    bool has_mask_values = true;
    for (std::size_t i = first; i < last; ++i) {
      const double value = array_.given_at(i);
      has_mask_values = has_mask_values && (value == 0 || value == 1 || value <= -9984);  // -1e4 in bf16
      own_zeros += value == 0 ? 1 : 0;
      if (!std::isfinite(value)) continue;
      own = {std::min(own.low, value), std::max(own.high, value)};
      own_squares += value * value;
    }
    const std::scoped_lock lock(mutex);
    array_.low = std::min(array_.low, own.low);
    array_.high = std::max(array_.high, own.high);
    squares += own_squares;
    zeros += own_zeros;
    looks_like_a_mask = looks_like_a_mask && has_mask_values;
  });
  is_exact_ = looks_like_a_mask && zeros > 0 && zeros < size && !range_;
  array_.keeps_zeros = size >= 16 && zeros >= size / 4 && zeros < size;
  if (const double rms = std::sqrt(squares / static_cast<double>(size)); std::isnormal(rms))
    array_.rms = std::exp2(std::round(std::log2(rms)));
  find_structure();
}

void Input::find_structure() {
  using Structure = DrawnArray::Structure;
  if (shape_.empty() || shape_.back() < 4 || is_constant()) return;
  for (const Structure structure : {Structure::symmetric, Structure::equal_halves, Structure::equal_pairs}) {
    const bool is_square = shape_.size() > 1 && shape_.back() == shape_[shape_.size() - 2];
    if (structure == Structure::symmetric ? !is_square : shape_.back() % 2 != 0) continue;
    DrawnArray supposed = array_;
    supposed.structure = structure;
    std::size_t i = 0;
    while (i < array_.size && array_.given_at(i) == array_.given_at(supposed.original_of(i))) ++i;
    if (i == array_.size) array_.structure = structure;
  }
}

bool Input::can_keep_sign() const {
  return !is_exact_ && (array_.role == Role::data || array_.role == Role::parameter) && !range_ &&
         (array_.low >= 0) != (array_.high <= 0);
}

void Input::keep_sign() {
  const double least = array_.format.decode(array_.format.smallest_normal);
  range_ = array_.low >= 0 ? Range{least, HUGE_VAL} : Range{-HUGE_VAL, -least};
}

void Input::find_labels(const Input& labels) {
  if (is_exact_ || !labels.array_.format.is_integer()) return;
  std::size_t stride = 1;
  for (std::size_t axis = shape_.size(); axis-- > 1 && array_.labels.values == nullptr;
       stride *= shape_[axis]) {
    std::vector<std::size_t> others = shape_;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(axis));
    if (others == labels.shape_)
      array_.labels = {labels.array_.given, labels.array_.format, shape_[axis], stride};
  }
}

DrawnArray Input::drawn_for(const Draw& draw, std::size_t place) const {
  const auto kind = static_cast<std::uint64_t>(draw.distribution);
  const Draw::Fallback fallback = array_.role == Role::cotangent ? Draw::Fallback::none : draw.fallback;
  const Range range =
      range_.value_or(fallback == Draw::Fallback::within_given_range ? Range{array_.low, array_.high}
                                                                     : Range{-HUGE_VAL, HUGE_VAL});
  const Range bounds = bounds_in(array_.format, range);
  DrawnArray array = array_;
  array.distribution = draw.distribution;
  array.seed = gpu::random_bits(gpu::random_bits(draw.seed, kind), place);
  array.scale = draw.scale;
  array.side = place % 2 == 0 ? 1 : -1;
  array.multiple = fallback == Draw::Fallback::scaled_given ? 1 + static_cast<double>(kind) / 16 : 0;
  array.range_low = range.low;
  array.range_high = range.high;
  array.least = bounds.low;
  array.greatest = bounds.high;
  return array;
}

void Input::fill(const Draw& draw, std::size_t place, void* values, gpu::Memory* memory) const {
  const bool stays = draw.distribution == Distribution::given || draw.only.value_or(place) != place;
  if (is_exact_ || array_.role == Role::pinned || (stays && array_.role != Role::cotangent)) {
    if (memory == nullptr && array_.size > 0)
      std::memcpy(values, array_.given, array_.size * array_.format.bytes());
    return;
  }
  DrawnArray array = drawn_for(draw, place);
  array.values = values;
  if (memory == nullptr) {
    os::parallel_for(array.size, grain, [&array](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) array.write(i);
    });
    return;
  }
  gpu::Owned<> labels;
  if (array.labels.values != nullptr) {
    const std::size_t bytes = array.size / array.labels.classes * array.labels.format.bytes();
    labels = gpu::allocate(*memory, bytes);
    memory->upload(labels.get(), array.labels.values, bytes);
    array.labels.values = labels.get();
  }
  array.given = values;
  memory->fill_random(array);
  // The caller's own streams read the values next, and a copy to the host waits for them.
  std::byte first{};
  memory->download(&first, values, 1);
}

}  // namespace assay::verify
