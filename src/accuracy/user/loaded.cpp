#include "accuracy/user/loaded.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

#include "accuracy/judge/mode_keeper.hpp"
#include "accuracy/providers/module_call.hpp"
#include "accuracy/user/compile.hpp"
#include "base/os/library.hpp"
#include "base/os/parallel.hpp"
#include "gpu/allocation.hpp"
#include "measure/pipeline.hpp"

namespace assay::accuracy::user {
namespace {

// Doubles `rounds` until a call is long enough to hide its start. The samples are then scaled to 10^9
// evaluations, so that runs with other numbers of rounds can be compared.
measure::StoppingRule in_long_calls(unsigned& rounds, double evaluations_a_round, double enough_microseconds,
                                    std::size_t calls) {
  return [=, &rounds](const measure::SampleSource& source) {
    constexpr unsigned most_rounds = 1U << 30U;
    double time = 0;
    while ((time = source.take(1).front().at(0)) < enough_microseconds && rounds < most_rounds) rounds *= 2;
    const auto in_half_a_second = static_cast<std::size_t>(5e5 / time);
    measure::Samples samples = source.take(std::clamp<std::size_t>(in_half_a_second, 3, calls)).front();
    for (double& sample : samples) sample *= 1e9 / (rounds * evaluations_a_round);
    return std::vector<measure::Timing>{{samples}};
  };
}

}  // namespace

std::string contents_of(const std::string& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf()))
    throw std::runtime_error("cannot read " + path);
  return bytes.str();
}

GpuFunction::GpuFunction(const std::string& path, measure::Session& session)
    : session_(session), module_(contents_of(path)) {}

GpuCall GpuFunction::call() const { return call_of(module_); }

Record GpuFunction::time(const TimingInputs& inputs) const {
  gpu::Device& device = session_.device();
  gpu::Memory& memory = device.memory();
  const auto uploaded = [&](const std::vector<std::byte>& bytes) {
    auto array = gpu::allocate(memory, bytes.size());
    memory.upload(array.get(), bytes.data(), bytes.size());
    return array;
  };
  const auto x = uploaded(inputs.x);
  const auto y = uploaded(inputs.y);
  const auto sink = gpu::allocate<Bits>(memory, TimingInputs::count);

  // Many more than can be resident, so that the last wave weighs little whatever the occupancy.
  constexpr unsigned blocks_per_multiprocessor = 96;
  const gpu::Grid grid{device.info().multiprocessors * blocks_per_multiprocessor, module_threads_per_block};
  const gpu::LoadedKernel repeat = module_.kernel("assay_repeat");
  unsigned rounds = 1;
  measure::Checks none(memory);  // the sweep has judged the function
  measure::CheckedWorkload timed{{}, none, measure::Checking::before};
  timed.workload.call = [&] {
    repeat(device.stream(), grid, x.get(), y.get(), sink.get(), unsigned{TimingInputs::count}, rounds, 0U);
  };
  timed.workload.cache = Cache::hot;
  Options options;
  options.timer = Timer::events;
  const double evaluations = 1.0 * grid.blocks * grid.threads_per_block * inputs_held;
  return measure::measure(session_, {timed}, {}, options, in_long_calls(rounds, evaluations, 3000, 9))
      .front();
}

HostFunction::HostFunction(const std::string& path) {
  const ModeKeeper keeper;
  const auto library = os::Library::open({path});
  if (!library) throw std::runtime_error("the compiled code does not load: " + os::Library::last_problem());
  std::fegetenv(&mode_);
  evaluate_ = library->find<Evaluate>("assay_evaluate");
  if (evaluate_ == nullptr) throw std::runtime_error("with these flags the compiled code exports nothing");
}

HostCall HostFunction::call() const {
  return [evaluate = evaluate_, mode = mode_](const Batch& batch) {
    os::parallel_for(batch.count, 1U << 14U, [&](std::size_t begin, std::size_t end) {
      const ModeKeeper keeper(&mode);
      evaluate(batch.x, batch.y, batch.results, begin, end);
    });
  };
}

bool HostFunction::flushes_subnormals() const {
  // Volatile, or the compiler would do the division itself.
  const volatile float smallest_normal = std::numeric_limits<float>::min();
  volatile float half = 0;
  {
    const ModeKeeper keeper(&mode_);
    half = smallest_normal / 2;
  }
  return half == 0;
}

Record HostFunction::time(const TimingInputs& inputs) const {
  std::vector<Bits> results(TimingInputs::count);
  unsigned rounds = 1;
  const auto call = [&] {
    const ModeKeeper keeper(&mode_);
    for (unsigned round = 0; round < rounds; ++round)
      evaluate_(inputs.x.data(), inputs.y.data(), results.data(), 0, TimingInputs::count);
  };
  // Calls are far shorter than the scheduler's time slice, so that the median is of calls that kept their
  // core.
  Record timed = measure::time_on_host(call, in_long_calls(rounds, TimingInputs::count, 100, 51));
  timed.metrics.front().drift = 1;
  timed.metrics.front().drift_reason = "other work can take half of a core";
  return timed;
}

}  // namespace assay::accuracy::user
