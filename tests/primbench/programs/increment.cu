// A real Primbench program, whose flags bend it in the ways that the GPU tests need.
#include <primbench.hpp>

namespace {

constexpr int items = 1 << 20;
constexpr int block_size = 256;

__global__ void increment(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

struct Behaviour {
  bool placeholder = false;
  bool no_reset = false;
  bool waits = false;
  bool fails_while_timing = false;
};

class Increment : public primbench::benchmark_interface {
 public:
  Increment(std::string name, Behaviour behaviour) : name_(std::move(name)), behaviour_(behaviour) {}

 private:
  primbench::json meta() const override {
    return primbench::json{}.add("algo", "increment").add("id", name_);
  }

  void run(primbench::state& state) override {
    std::vector<int> start(items);
    std::iota(start.begin(), start.end(), 0);
    int* values = nullptr;
    PRIMBENCH_CHECK(cudaMalloc(&values, items * sizeof(int)));
    const auto reset = [&] {
      PRIMBENCH_CHECK(cudaMemcpy(values, start.data(), items * sizeof(int), cudaMemcpyHostToDevice));
      PRIMBENCH_CHECK(cudaDeviceSynchronize());
    };
    reset();
    if (!behaviour_.no_reset) state.run_before_every_iteration(reset);

    state.set_items(items);
    state.add_reads<int>(items);
    state.add_writes<int>(items);
    state.test([&] {
      std::array<int, 3> first{};
      PRIMBENCH_CHECK(cudaMemcpy(first.data(), values, sizeof first, cudaMemcpyDeviceToHost));
      if (behaviour_.placeholder) PRIMBENCH_ASSERT(first, {0, 0, 0});
      PRIMBENCH_ASSERT(first, {1, 2, 3});
    });

    int calls = 0;
    state.run([&] {
      increment<<<items / block_size, block_size, 0, state.stream>>>(values);
      if (behaviour_.waits) PRIMBENCH_CHECK(cudaStreamSynchronize(state.stream));
      if (behaviour_.fails_while_timing && ++calls == 20) PRIMBENCH_CHECK(cudaSetDevice(-1));
    });
    PRIMBENCH_CHECK(cudaFree(values));
  }

  std::string name_;
  Behaviour behaviour_;
};

}  // namespace

int main(int argc, char** argv) {
  // The flags of the executor must be known before it can read any.
  const bool waits = std::find(argv, argv + argc, std::string("--waits")) != argv + argc;
  primbench::executor executor(argc, argv, {}, waits ? primbench::flags::sync : primbench::flags::none);
  const Behaviour behaviour{
      executor.get<bool>("placeholder", false, "Expect {0, 0, 0}"),
      executor.get<bool>("no-reset", false, "Let the values pile up"),
      executor.get<bool>("waits", false, "Synchronize in the timed call"),
      executor.get<bool>("fails-while-timing", false, "Make a bad call to the runtime")};
  primbench::executor::queue<Increment>("a", Behaviour{});
  primbench::executor::queue<Increment>("b", behaviour);
  executor.run();
}
