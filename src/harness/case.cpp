#include "assay/case.hpp"

#include <cmath>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"
#include "base/words.hpp"
#include "harness/case_run.hpp"

namespace assay {
namespace {

using detail::ReferenceKind;
using detail::Role;

[[noreturn]] void refuse(SourceLine where, const std::string& reason) {
  throw std::invalid_argument(formatted("{}:{}: {}", where.file, where.line, reason));
}

void require_fit(Range range, Element type) {
  const Format format = format_of(type);
  bool fits = false;
  if (format.is_integer()) {
    // Past 2^53 the range's own doubles skip integers.
    const double limit = std::min(0x1p53, std::ldexp(1.0, format.digits));
    const bool whole = range.low == std::trunc(range.low) && range.high == std::trunc(range.high);
    fits = whole && range.low <= range.high && range.low >= (format.sign != 0 ? -limit : 0) &&
           range.high < limit;
  } else {
    const auto is_finite = [&](double end) { return format.is_finite(format.encode(end)); };
    fits = range.low <= range.high && is_finite(range.low) && is_finite(range.high) &&
           (range.low == range.high || format.decode(format.encode_upward(range.low)) < range.high);
  }
  if (!fits)
    throw std::invalid_argument(
        formatted("{} values cannot be drawn from {} to {}", to_string(type), range.low, range.high));
}

// Returns the device address at which the reference will be when it is compared.
const void* place_reference(harness::Buffers& buffers, detail::Array got, detail::Array reference,
                            ReferenceKind kind, SourceLine where) {
  if (kind != ReferenceKind::device_array)
    return buffers.keep(reference.data, reference.size * format_of(reference.element).bytes());
  detail::Allocation* source = buffers.holding(reference.data);
  if (source != nullptr && source->role == Role::inout) return buffers.original_of(*source);
  if (reference.data == got.data) refuse(where, "a buffer cannot be its own reference");
  if (source != nullptr && (source->role == Role::output || source->role == Role::workspace))
    refuse(where, "an output is poisoned, as a workspace is, so it cannot be a reference: use scratch()");
  return reference.data;
}

}  // namespace

Stream Case::stream() const { return run_.device.stream(); }
const DeviceInfo& Case::device() const { return run_.device.info(); }
std::size_t Case::free_memory() const { return run_.buffers.free_bytes(); }
std::uint64_t Case::seed() const { return run_.options.seed; }

const Value& Case::value(const std::string& axis) const {
  if (const Value* found = find(run_.subject.params, axis)) return *found;
  std::vector<std::string> names;
  for (const auto& param : run_.subject.params) names.push_back(param.name);
  throw std::invalid_argument("the benchmark has no axis " + in_quotes(axis) + suggestion(axis, names));
}

detail::Allocation& Case::allocate(Role role, std::size_t size, std::size_t element_bytes,
                                   detail::Callback<void> at_end) {
  run_.buffers.at_end(std::move(at_end));
  if (role != Role::scratch && role != Role::workspace)
    run_.require_not_measured("input(), inout() or output()");
  return run_.buffers.allocate(role, size, element_bytes);
}

void Case::fill_random(detail::Array array, const Range* range) {
  // An e8m0 is a positive scale.
  const Range usual = array.element == Element::e8m0 ? Range{0x1p-4, 0x1p4} : Range{-1, 1};
  const Range drawn = range != nullptr ? *range : usual;
  const bool any_bits = range == nullptr && format_of(array.element).is_integer();
  if (!any_bits) require_fit(drawn, array.element);
  if (detail::Allocation* allocation = run_.buffers.holding(array.data);
      allocation != nullptr && range != nullptr)
    allocation->range = *range;
  const std::uint64_t own_seed = gpu::random_bits(seed(), run_.fills++);
  run_.device.memory().fill_random({const_cast<void*>(array.data), array.size, format_of(array.element),
                                    own_seed, any_bits, drawn.low, drawn.high});
  run_.device.synchronize_stream();
}

void Case::upload(void* destination, const void* source, std::size_t bytes) {
  run_.device.memory().upload(destination, source, bytes);
}

void Case::add_expectation(detail::Array got, detail::Array reference, ReferenceKind kind,
                           Tolerance tolerance, SourceLine where) {
  run_.require_not_measured("expect()");
  const bool one_value = kind == ReferenceKind::one_value;
  if (!one_value && reference.size != got.size) {
    refuse(where, formatted("the output has {} elements and its reference {}", got.size, reference.size));
  }
  if (const auto* own = run_.buffers.holding(got.data)) {
    if (own->role == Role::input)
      refuse(where, "an input does not change, so it cannot be checked: use output() or inout()");
    const std::size_t room = own->data + own->bytes - static_cast<const std::byte*>(got.data);
    if (got.size > room / format_of(got.element).bytes())
      refuse(where, formatted("{} elements go past the end of the buffer", got.size));
  }
  const void* expected = place_reference(run_.buffers, got, reference, kind, where);
  run_.checks.expect({ArrayView::flat(got.data, got.element, got.size),
                      ArrayView::flat(expected, reference.element, got.size, one_value ? 0 : 1), tolerance},
                     where);
}

void Case::add_verification(detail::LocatedArray got, const std::vector<detail::Array>& inputs,
                            detail::GenericReference* reference) {
  std::unique_ptr<detail::GenericReference> owned(reference);
  run_.require_not_measured("verify()");
  const auto role_of = [&](const detail::Array& array) {
    const detail::Allocation* allocation = run_.buffers.holding(array.data);
    return allocation != nullptr ? std::optional(allocation->role) : std::nullopt;  // it is empty
  };
  if (role_of(got.array) != Role::output && role_of(got.array) != Role::inout)
    refuse(got.where, "verify() judges an output or an inout that is not empty");
  for (const detail::Array& input : inputs) {
    if (input.size > 0 && role_of(input) != Role::input && role_of(input) != Role::inout)
      refuse(got.where, "the reference of verify() takes inputs and inouts, and no other buffer");
  }
  harness::Verification& verification =
      run_.verifications.emplace_back(run_.buffers, run_.device, got.array, inputs, std::move(owned), seed());
  run_.checks.require([&verification] { return verification.complaint(); }, got.where);
}

void Case::add_check(detail::Callback<std::string> complaint, SourceLine where) {
  run_.require_not_measured("check()");
  run_.checks.require([shared = std::make_shared<detail::Callback<std::string>>(
                           std::move(complaint))] { return (*shared)(); },
                      where);
}

void Case::poison(void* data, std::size_t bytes) {
  run_.require_not_measured("poison()");
  run_.checks.poison_too({data, bytes});
}

void Case::add_reset(detail::Callback<void> action) {
  run_.require_not_measured("reset()");
  run_.resets.push_back(std::move(action));
}

void Case::reads(double bytes) { run_.tally.add_bytes(bytes); }
void Case::writes(double bytes) { run_.tally.add_bytes(bytes); }
void Case::bytes(double total) { run_.tally.set_bytes(total, std::nullopt); }
void Case::bytes(double total, double peak_gb_per_second) { run_.tally.set_bytes(total, peak_gb_per_second); }
void Case::flops(double count) { run_.tally.set_work({"flops", count / 1e12, "TFLOP/s", 0, "", true}); }
void Case::flops(double count, double peak_tflops) { run_.tally.set_flops(count, peak_tflops); }
void Case::flops(double count, const std::string& type) { run_.tally.set_flops(count, type); }
void Case::items(double count, const std::string& noun) { rate("throughput", count, noun); }

void Case::rate(const std::string& name, double count, const std::string& noun) {
  run_.tally.set_work({name, count, noun + "/s"});
}

void Case::metric(const std::string& name, const Value& value, const std::string& unit) {
  run_.tally.set_metric({name, value, unit});
}

void Case::metric(const std::string& name, const Value& value, const std::string& unit, Better better,
                  double drift_percent) {
  run_.tally.set_result({name, value, unit}, better, drift_percent);
}

void Case::drift(double percent, const std::string& reason) { run_.tally.set_drift(percent, reason); }

void Case::series(const std::string& name, const std::vector<double>& values, const std::string& unit) {
  run_.tally.add_series({name, values, unit});
}

void Case::series(const Series& series) { run_.tally.add_series(series); }
void Case::warn(const std::string& text, const std::string& code) { run_.tally.add_warning({code, text}); }
double Case::microseconds() const { return run_.latest_microseconds; }

void Case::host_clock() {
  run_.require_not_measured("host_clock()");
  run_.on_host_clock = true;
}

void Case::kernel(const Kernel& launched) { run_.tally.add_kernel(launched); }

void Case::trials(std::size_t count) {
  run_.require_not_measured("trials()");
  if (run_.options.trials == 0) run_.options.trials = count;
}

void Case::cache(Cache state) {
  run_.require_not_measured("cache()");
  run_.cache = state;
}

void Case::graph() {
  run_.require_not_measured("graph()");
  run_.options.graph = true;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): called as c.skip()
void Case::skip(const std::string& reason) { throw detail::CaseRun::Skipped{reason}; }

double Case::run_measurement(detail::Measurement kind, const Params& point,
                             const detail::Callback<void>& call, const detail::Callback<void>* baseline) {
  return run_.measure(kind, point, call, baseline);
}

}  // namespace assay
