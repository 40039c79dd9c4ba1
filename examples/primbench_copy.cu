// A Primbench program. Build it with: nvcc -std=c++17 primbench_copy.cu -lassay
#include <primbench.hpp>

PRIMBENCH_REGISTER_TYPE(char, "char")
PRIMBENCH_REGISTER_TYPE(float, "f32")

namespace {

constexpr unsigned block_size = 256;

template <class T>
__global__ void copy(const T* input, T* output, std::size_t items) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < items) output[i] = input[i];
}

template <class T>
struct copy_benchmark : primbench::benchmark_interface {
  primbench::json meta() const override {
    return primbench::json{}.add("algo", "copy").add("type", primbench::name<T>());
  }

  void run(primbench::state& state) override {
    const std::size_t items = std::max<std::size_t>(state.size / sizeof(T), 3);
    const std::size_t bytes = items * sizeof(T);
    std::vector<T> values(items);
    for (std::size_t i = 0; i < items; ++i) values[i] = static_cast<T>(i % 100);

    T* input = nullptr;
    T* output = nullptr;
    PRIMBENCH_CHECK(cudaMalloc(&input, bytes));
    PRIMBENCH_CHECK(cudaMalloc(&output, bytes));
    PRIMBENCH_CHECK(cudaMemcpy(input, values.data(), bytes, cudaMemcpyHostToDevice));
    PRIMBENCH_CHECK(cudaMemset(output, 0xff, bytes));  // so that a kernel which does nothing fails

    state.set_items(items);
    state.add_reads<T>(items);
    state.add_writes<T>(items);

    state.test([&] {
      std::vector<T> first(3);
      PRIMBENCH_CHECK(cudaMemcpy(first.data(), output, first.size() * sizeof(T), cudaMemcpyDeviceToHost));
      // This list began as the placeholder {0, 0, 0}. The first run failed and printed
      //   actual values: {0, 1, 2}
      // which is what a copy should give, so it was pasted here.
      PRIMBENCH_ASSERT(first, {0, 1, 2});
    });

    const auto blocks = static_cast<unsigned>((items + block_size - 1) / block_size);
    state.run([&] { copy<<<blocks, block_size, 0, state.stream>>>(input, output, items); });

    PRIMBENCH_CHECK(cudaFree(input));
    PRIMBENCH_CHECK(cudaFree(output));
  }
};

}  // namespace

int main(int argc, char* argv[]) {
  primbench::executor executor(argc, argv);
  primbench::executor::queue<copy_benchmark<char>>();
  primbench::executor::queue<copy_benchmark<float>>();
  executor.run();
}
