#include <array>
#include <cstring>
#include <deque>
#include <utility>

#include "accuracy/matrix/gpu/card.hpp"
#include "gpu/allocation.hpp"
#include "gpu/runtime/handle.hpp"
#include "suite/check/cooperation.cuh"
#include "suite/check/kernels.hpp"
#include "suite/check/march.cuh"
#include "suite/check/products.cuh"
#include "suite/common/elapsed.cuh"
#include "suite/common/multiprocessor.cuh"

namespace assay::suite {
namespace {

// Does a unit's work in the first `Work::threads` threads of a block, and the stretch in any others.
template <bool Marches, class Compute>
__device__ void cast_ballot(const Work& work, Ballot* ballots, const Stretch& stretch, Damage* damage,
                            Compute compute) {
  if constexpr (Marches) {
    // The shuffle tells the compiler that whole warps take one side.
    if (GPU_EITHER(__shfl_sync(~0U, threadIdx.x, 0), threadIdx.x) >= Work::threads) {
      march(stretch, damage, blockIdx.x * Work::threads + threadIdx.x % Work::threads,
            gridDim.x * Work::threads);
      return;
    }
  }
  const unsigned number = multiprocessor_number();
  KernelTimer timer;
  timer.start();
  const Signature signature = compute(Draws(work, threadIdx.x, static_cast<int>(number)));
  if (static_cast<int>(number) == work.fault.multiprocessor) {
    CycleCounter delay;
    for (delay.start(); delay.elapsed() < work.fault.delay_cycles;) continue;
  }
  if constexpr (!Marches) __syncthreads();
  const Elapsed elapsed = timer.elapsed();
  Ballot& ballot = ballots[blockIdx.x];
  ballot.signatures[threadIdx.x] = signature;
  if (threadIdx.x != 0) return;
  ballot.multiprocessor = number;
  ballot.duration = GPU_EITHER(elapsed.nanoseconds, elapsed.cycles);
}

template <Unit Which, bool Marches>
__global__ void __launch_bounds__(Marches ? 2 * Work::threads : Work::threads, 1)
    run_unit(Work work, Ballot* ballots, Stretch stretch, Damage* damage) {
  extern __shared__ std::uint32_t shared[];
  const auto cast = [&](auto compute) { cast_ballot<Marches>(work, ballots, stretch, damage, compute); };
  if constexpr (Which > Unit::matrix_f64) {
    const product::Product<Which> product(work);
    cast([&](const Draws& draws) { return product.repeat(draws); });
  } else if constexpr (Which == Unit::matrix_f64) {
    cast([&](const Draws& draws) { return product::multiply_doubles(draws, work.steps); });
  } else if constexpr (Which == Unit::shuffles) {
    cast([&](const Draws& draws) { return shuffle_words(work, draws); });
  } else if constexpr (Which == Unit::shared_memory) {
    cast([&](const Draws& draws) { return fill_shared_memory(work, draws, shared); });
  } else if constexpr (Which == Unit::atomics) {
    cast([&](const Draws& draws) {
      return update_atomically(work, draws, shared, ballots[blockIdx.x].signatures);
    });
  } else {
    cast([&](const Draws& draws) { return compute_alone<Which>(draws, work.steps); });
  }
}

using Kernel = void (*)(Work, Ballot*, Stretch, Damage*);

template <std::size_t... Units>
Kernel kernel_of(Unit unit, std::index_sequence<Units...> /*units*/) {
  const Kernel kernels[] = {run_unit<static_cast<Unit>(Units), false>...};
  return kernels[static_cast<std::size_t>(unit)];
}

Kernel kernel_of(Unit unit, bool marches) {
  if (!marches) return kernel_of(unit, std::make_index_sequence<unit_names.size()>());
  return unit == Unit::fp32 ? run_unit<Unit::fp32, true> : run_unit<Unit::matrix_f16, true>;
}

class CardKernels final : public Kernels {
 public:
  explicit CardKernels(gpu::Device& device)
      : device_(device),
        most_shared_bytes_(gpu::most_shared_bytes_a_block(device.info())),
        on_card_(gpu::allocate(device.memory(), bytes_of(most_waves))) {
    void* pinned = nullptr;
    gpu::check(GPU_MALLOC_HOST(&pinned, most_queued * bytes_of(1) + bytes_of(most_waves)),
               "allocating pinned memory");
    on_host_.reset(static_cast<std::byte*>(pinned));
  }
  CardKernels(const CardKernels&) = delete;
  CardKernels& operator=(const CardKernels&) = delete;
  ~CardKernels() override { gpu::ignore(GPU(StreamSynchronize)(device_.stream())); }

#if ASSAY_HIP
  bool has(Unit unit) override {
    const std::string& chip = device_.info().architecture;
    return !is_matrix_unit(unit) || ((chip == "gfx90a" || chip == "gfx942") && mfma::has(type_of(unit)));
  }
  std::string matrix_instruction() override { return "mfma"; }
  // The host's reference knows only where NVIDIA's instructions keep their sums.
  std::optional<matrix::Model> model_of(Unit /*unit*/) override { return std::nullopt; }
#else
  bool has(Unit unit) override {
    if (!is_matrix_unit(unit) || tensor::built_with_wgmma()) return true;
    return tensor::toolkit_has_mma(type_of(unit)) &&
           gpu::compiled_architecture(kernel_of(unit, false)) >= tensor::least_architecture(type_of(unit));
  }
  std::string matrix_instruction() override { return tensor::built_with_wgmma() ? "wgmma" : "mma"; }
  std::optional<matrix::Model> model_of(Unit unit) override {
    return matrix::model_of_card(device_.info(), type_of(unit), matrix_instruction());
  }
#endif

  unsigned shared_words() override { return most_shared_bytes_ / sizeof(std::uint32_t); }

  void queue(const Launch& launch) override {
    const bool marches = launch.stretch.words > 0;
    const Kernel kernel = kernel_of(launch.work.unit, marches);
    // With over half of the shared memory, no second block fits on the multiprocessor.
    const int shared_bytes =
        launch.work.unit == Unit::shared_memory ? most_shared_bytes_ : most_shared_bytes_ / 2 + 1024;
    gpu::allow_shared_bytes(reinterpret_cast<const void*>(kernel), shared_bytes);
    const std::size_t bytes = bytes_of(launch.waves);
    Stream stream = device_.stream();
    GPU_CALL(MemsetAsync, on_card_.get(), 0, bytes, stream);
    const int blocks = launch.waves * device_.info().multiprocessors;
    kernel<<<blocks, (marches ? 2 : 1) * Work::threads, shared_bytes, stream>>>(
        launch.work, reinterpret_cast<Ballot*>(on_card_.get() + sizeof(Damage)), launch.stretch,
        reinterpret_cast<Damage*>(on_card_.get()));
    gpu::check_launch();

    // The host's copies take turns in a ring.
    std::byte* const copy = on_host_.get() + queued_++ % most_queued * bytes_of(1);
    GPU_CALL(MemcpyAsync, copy, on_card_.get(), bytes, GPU(MemcpyDeviceToHost), stream);
    GPU(Event_t) done = nullptr;
    GPU_CALL(EventCreateWithFlags, &done, GPU(EventBlockingSync) | GPU(EventDisableTiming));
    pending_.push_back({Event(done), copy, blocks});
    GPU_CALL(EventRecord, done, stream);
  }

  Outcome take() override {
    const Pending oldest = std::move(pending_.front());
    pending_.pop_front();
    gpu::check(GPU(EventSynchronize)(oldest.done.get()), "a kernel");
    Outcome outcome{std::vector<Ballot>(oldest.blocks)};
    std::memcpy(&outcome.damage, oldest.copy, sizeof(Damage));
    std::memcpy(outcome.ballots.data(), oldest.copy + sizeof(Damage), oldest.blocks * sizeof(Ballot));
    return outcome;
  }

 private:
  using Event = gpu::Handle<GPU(Event_t), GPU(EventDestroy)>;
  struct Pending {
    Event done;
    const std::byte* copy;
    int blocks;
  };

  std::size_t bytes_of(int waves) const {
    return sizeof(Damage) + sizeof(Ballot) * waves * device_.info().multiprocessors;
  }

  gpu::Device& device_;
  int most_shared_bytes_;
  gpu::Owned<> on_card_;
  gpu::Handle<std::byte*, GPU_FREE_HOST> on_host_;
  std::size_t queued_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace

std::unique_ptr<Kernels> open_kernels(gpu::Device& device) { return std::make_unique<CardKernels>(device); }

}  // namespace assay::suite
