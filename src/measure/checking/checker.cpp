#include "measure/checking/checker.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/numbers.hpp"
#include "base/os/signals.hpp"
#include "base/text.hpp"
#include "measure/timing/other_streams.hpp"

namespace assay::measure {
namespace {

// A requirement may read memory that no digest covers, so a quick one runs after every checked call.
constexpr double quick_requirement_seconds = 0.5e-3;

void call_in_profiler_range(gpu::Device& device, const Workload& workload) {
  device.set_profiled(true);
  try {
    workload.call();
    device.synchronize();
  } catch (...) {
    if (device.usable()) device.set_profiled(false);
    throw;
  }
  device.set_profiled(false);
}

void add_new(std::vector<gpu::Region>& regions, const std::vector<gpu::Region>& more) {
  for (const gpu::Region& region : more) {
    if (std::find(regions.begin(), regions.end(), region) == regions.end()) regions.push_back(region);
  }
}

std::uint64_t sum_of(const std::vector<gpu::Digest>& parts) {
  std::uint64_t sum = 0;
  for (const gpu::Digest& part : parts) sum = gpu::random_bits(sum, part.sum);
  return sum;
}

}  // namespace

Checker::Checker(gpu::Device& device, const CheckedWorkload& subject)
    : device_(device), subject_(subject), checks_(subject.checks) {}

std::vector<gpu::Region> Checker::outputs() {
  std::vector<gpu::Region> regions = checks_.poisoned();
  add_new(regions, checks_.inouts());
  if (subject_.user_arrays != nullptr) add_new(regions, subject_.user_arrays->results());
  return regions;
}

// Returns the results that the next call may read. They must be restored after they are spoiled.
std::vector<gpu::Region> Checker::kept_results() {
  if (subject_.user_arrays == nullptr) return {};
  std::vector<gpu::Region> regions = checks_.poisoned();
  add_new(regions, subject_.user_arrays->overwritten_results());
  const auto overwritten = static_cast<std::ptrdiff_t>(regions.size());
  add_new(regions, subject_.user_arrays->results());
  return {regions.begin() + overwritten, regions.end()};
}

void Checker::poison() { poison_with(poison_ == Poison::nan ? Poison::large : Poison::nan); }

void Checker::poison_with(Poison poison) {
  poison_ = poison;
  checks_.poison(poison_);
  if (subject_.user_arrays == nullptr) return;
  // The allocator gives this memory to the next call.
  for (const auto& [data, bytes] : subject_.user_arrays->overwritten_results())
    device_.memory().fill(data, static_cast<std::uint8_t>(poison_), bytes);
}

// Each step is finished before the next, since the call and a user's reset may use any stream.
void Checker::prepare_call(Cache cache) {
  os::throw_if_interrupted();
  poison();
  if (subject_.workload.reset_blocks) device_.synchronize();
  subject_.workload.reset();
  if (subject_.workload.reset_blocks) device_.synchronize();
  if (cache == Cache::cold) device_.flush_cache();
  device_.synchronize();
}

void Checker::check_before_any_call() {
  const bool needs_the_call =
      subject_.user_arrays != nullptr && subject_.user_arrays->call().check_takes_result;
  if (checks_.empty() || !checks_.poisoned().empty() || needs_the_call) return;
  subject_.workload.reset();
  failed_before_the_call_ = !passes();
}

bool Checker::check_first_call(bool profiled) {
  UserArrays* const arrays = subject_.user_arrays;
  checks_.guards.paint_bands(Poison::nan);
  prepare_call(subject_.checking == Checking::thorough ? subject_.workload.cache : Cache::hot);
  if (arrays != nullptr) arrays->before_first_call();
  const bool uses_other_streams = outlasts_the_stream(device_, [&] {
    profiled ? call_in_profiler_range(device_, subject_.workload) : subject_.workload.call();
  });
  if (arrays != nullptr) arrays->after_first_call(checks_);
  has_outputs_ = !outputs().empty();
  verify_outputs();
  if (arrays != nullptr) why_stale_ = arrays->study(subject_.workload, checks_);
  verify_guards();
  ++checked_calls_;
  checks_.guards.paint_bands(Poison::large);
  return uses_other_streams;
}

void Checker::check_call(Cache cache, bool back_to_back) {
  prepare_call(cache);
  subject_.workload.call();
  if (back_to_back) subject_.workload.call();
  device_.synchronize();
  verify_call();
}

void Checker::call_unchecked() {
  prepare_call(Cache::hot);
  subject_.workload.call();
  device_.synchronize();
}

void Checker::verify_call() {
  verify_outputs();
  ++checked_calls_;
}

// Outputs that have the digest of ones that were right are right too.
void Checker::verify_outputs() {
  subject_.before_verifying();
  if (checks_.empty()) return;
  const std::vector<gpu::Digest> parts = device_.memory().digest(outputs());
  const std::uint64_t at_idle = sum_of(parts);
  const bool is_known = has_outputs_ && right_digests_.count(at_idle) > 0;
  if (is_known && !(checks_.has_requirements() && requirements_are_quick_)) return;

  if (const auto complaint = is_known ? std::nullopt : checks_.verify_expectations(poison_)) fail(*complaint);
  const double start = device_.seconds();
  if (const auto complaint = checks_.verify_requirements()) fail(*complaint);
  device_.synchronize();
  // The first run of a check may compile its kernels.
  requirements_are_quick_ = checked_calls_ == 0 || device_.seconds() - start < quick_requirement_seconds;
  right_digests_.insert(at_idle);
  // A check may itself write to the outputs, as when it sorts them. Such a check still needs the call's work.
  const std::vector<gpu::Digest> now = device_.memory().digest(outputs());
  if (now != parts && (!checks_.has_requirements() || passes_unwritten_outputs(parts, now))) {
    fail(
        "the outputs changed after the call had returned and the GPU was idle, so that work is not timed: it "
        "is done on another thread, or inside the check");
  }
}

// Returns whether the checks pass even when the outputs that changed late are wiped after a new call.
bool Checker::passes_unwritten_outputs(const std::vector<gpu::Digest>& at_idle,
                                       const std::vector<gpu::Digest>& later) {
  call_unchecked();
  const std::vector<gpu::Region> regions = outputs();
  const Backup backup(device_, regions);
  for (std::size_t i = 0; i < std::min({regions.size(), at_idle.size(), later.size()}); ++i) {
    if (at_idle[i] != later[i]) device_.memory().fill(regions[i].data, 0, regions[i].bytes);
  }
  return passes();
}

void Checker::verify_guards() {
  if (const auto damage = checks_.guards.verify()) fail(*damage);
}

void Checker::verify_input_names(bool others_may_have) {
  if (subject_.user_arrays == nullptr || subject_.user_arrays->call().rebindings().empty()) return;
  call_unchecked();
  if (const auto name = subject_.user_arrays->replaced_input(subject_.workload, checks_)) {
    if (others_may_have)
      throw std::runtime_error("one of the variants gave " + *name +
                               ", which the check reads, another array");
    throw WrongResult{
        "the call gave " + *name +
        ", which its check reads, another array; return it if it is a result, or restore it with reset"};
  }
  call_unchecked();
}

// A changed input or a stray write explains a wrong output better than its elements do.
void Checker::fail(const std::string& message) {
  const std::string earlier =
      checked_calls_ == 1 ? "the first call was" : with_commas(checked_calls_) + " earlier calls were";
  throw WrongResult{checks_.guards.verify().value_or(message) +
                    (checked_calls_ == 0 ? "" : " (after timing; " + earlier + " right)")};
}

// This is asked of outputs that are wrong on purpose, so a check that throws has rejected them.
bool Checker::passes() {
  device_.synchronize();
  subject_.before_verifying();
  try {
    return !checks_.verify_expectations(poison_) && !checks_.verify_requirements();
  } catch (const std::exception&) {
    return false;
  }
}

std::optional<std::string> Checker::why_unproven() {
  if (why_stale_) return why_stale_;
  const bool needs_spoiling = checks_.zeros() != Checks::Zeros::would_fail && checks_.has_requirements();
  if (!needs_spoiling && !has_reset()) return try_spoiled_outputs();
  std::optional<std::string> doubt;
  try {
    const Backup counters(device_, checks_.counters());  // the next tuning point is checked with them
    doubt = try_spoiled_outputs();
  } catch (const gpu::Error& error) {
    if (!device_.usable()) throw;
    doubt = formatted("the check could not be tried on a spoiled result ({})", error.what());
  }
  call_unchecked();  // the benchmark may read its outputs afterwards
  return doubt;
}

std::optional<std::string> Checker::try_spoiled_outputs() {
  const Checks::Zeros zeros = checks_.zeros();
  Response response = Response::zeros_fail;
  if (zeros != Checks::Zeros::would_fail && checks_.has_requirements()) {
    response = spoil_outputs();
  } else if (zeros != Checks::Zeros::would_fail) {
    response = zeros == Checks::Zeros::are_right ? Response::result_is_zero : Response::zeros_pass;
  }
  if (response == Response::zeros_pass) return "an output of all zeros would pass every check";
  if (response == Response::result_is_zero) return std::nullopt;

  // Work in place must differ from no work at all.
  bool rejects_no_work = failed_before_the_call_ && (subject_.user_arrays == nullptr || !has_outputs_);
  if (has_reset() && !rejects_no_work) {
    if (!kept_results().empty())
      right_digests_.insert(sum_of(device_.memory().digest(outputs())));  // bits may vary
    // A check that uses an output as indices is safe with zeros.
    poison_with(response == Response::zeros_fail ? Poison::zero : Poison::large);
    device_.synchronize();
    subject_.workload.reset();
    device_.synchronize();
    const bool is_the_result =
        has_outputs_ && right_digests_.count(sum_of(device_.memory().digest(outputs()))) > 0;
    rejects_no_work = !passes();
    if (!rejects_no_work && !is_the_result) return "the check passes after the reset alone, with no call";
  }
  if (response == Response::zeros_fail || rejects_no_work) return std::nullopt;
  return has_outputs_
             ? "no check rejects an output that was spoiled on purpose; does yours return its verdict?"
             : "the check passes whether or not the call has run: poison the output that it reads";
}

Checker::Response Checker::spoil_outputs() {
  struct Output {
    bool is_zero;
    std::function<void(std::uint8_t)> fill;
  };
  call_unchecked();  // a check may have changed or copied the last result
  std::vector<Output> parts;
  const std::vector<gpu::Region> regions = outputs();
  const std::vector<gpu::Digest> digests = device_.memory().digest(regions);
  parts.reserve(regions.size() + 1);
  for (std::size_t i = 0; i < regions.size(); ++i) {
    parts.push_back({digests[i].nonzero == 0, [this, region = regions[i]](std::uint8_t byte) {
                       device_.memory().fill(region.data, byte, region.bytes);
                     }});
  }
  if (subject_.user_arrays != nullptr && subject_.user_arrays->call().check_takes_result) {
    const UserCall& call = subject_.user_arrays->call();
    if (const auto is_zero = call.host_result_is_zero()) parts.push_back({*is_zero, call.spoil_host_result});
  }
  const Backup backup(device_, kept_results());

  const bool all_zero = std::all_of(parts.begin(), parts.end(), std::mem_fn(&Output::is_zero));
  for (const Output& part : parts) part.fill(0);
  if (!all_zero && !passes()) return Response::zeros_fail;

  // Zeros pass. That is sound only if all that the checks read should be zero.
  Response response = Response::nothing_fails;
  for (const Output& part : parts) {
    const auto is_rejected = [&](Poison poison) {
      part.fill(static_cast<std::uint8_t>(poison));
      return !passes();
    };
    if (is_rejected(Poison::nan) || is_rejected(Poison::large)) {
      if (!part.is_zero) return Response::zeros_pass;
      response = Response::result_is_zero;
    }
    part.fill(0);
  }
  return response;
}

std::optional<bool> Checker::same_bits() const {
  return has_outputs_ && checked_calls_ > 1 ? std::optional(right_digests_.size() == 1) : std::nullopt;
}

}  // namespace assay::measure
