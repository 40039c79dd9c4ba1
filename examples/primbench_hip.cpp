// A Primbench program for AMD GPUs, with a kernel that works in place. Build it with:
//   hipcc -std=c++17 primbench_hip.cpp -lassay
// Add -DPRIMBENCH_NO_TEST to time it without its test.
#include <primbench.hpp>

PRIMBENCH_REGISTER_TYPE(__half, "f16")
PRIMBENCH_REGISTER_TYPE(float, "f32")

namespace {

constexpr unsigned block_size = 256;

template <class T>
__global__ void halve(T* values, std::size_t items) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < items) values[i] = static_cast<T>(static_cast<float>(values[i]) / 2);
}

template <class T>
struct halve_benchmark : primbench::benchmark_interface {
  primbench::json meta() const override {
    return primbench::json{}.add("algo", "halve").add("type", primbench::name<T>());
  }

  void run(primbench::state& state) override {
    const std::size_t items = std::max<std::size_t>(state.size / sizeof(T), 3);
    const std::size_t bytes = items * sizeof(T);
    std::vector<T> start(items);
    for (std::size_t i = 0; i < items; ++i) start[i] = static_cast<T>(static_cast<float>(i % 100 + 1));

    T* original = nullptr;
    T* values = nullptr;
    PRIMBENCH_CHECK(hipMalloc(&original, bytes));
    PRIMBENCH_CHECK(hipMalloc(&values, bytes));
    PRIMBENCH_CHECK(hipMemcpy(original, start.data(), bytes, hipMemcpyHostToDevice));

    state.set_items(items);
    state.add_reads<T>(items);
    state.add_writes<T>(items);

    // Every call starts from the same values.
    state.run_before_every_iteration([&] {
      PRIMBENCH_CHECK(hipMemcpyAsync(values, original, bytes, hipMemcpyDeviceToDevice, state.stream));
    });

    state.test([&] {
      std::vector<T> first(3);
      PRIMBENCH_CHECK(hipMemcpy(first.data(), values, first.size() * sizeof(T), hipMemcpyDeviceToHost));
      PRIMBENCH_ASSERT(first, {0.5F, 1.0F, 1.5F});
    });

    const auto blocks = static_cast<unsigned>((items + block_size - 1) / block_size);
    state.run([&] { halve<<<blocks, block_size, 0, state.stream>>>(values, items); });

    PRIMBENCH_CHECK(hipFree(original));
    PRIMBENCH_CHECK(hipFree(values));
  }
};

}  // namespace

int main(int argc, char* argv[]) {
  primbench::executor executor(argc, argv);
  primbench::executor::queue<halve_benchmark<__half>>();
  primbench::executor::queue<halve_benchmark<float>>();
  executor.run();
}
