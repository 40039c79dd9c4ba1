// A user's program, as written against release 0.1.0. Do not edit it: every later release must build it.
#include <assay/assay.hpp>
#include <assay/run.hpp>

#include <cstdint>
#include <iostream>

namespace {

constexpr unsigned block = 256;

template <class T>
__global__ void add_kernel(const T* x, T* sums, unsigned* calls) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  sums[i] += x[i];
  if (i == 0) ++*calls;
}

template <class T>
void add(assay::Case& c) {
  const auto n = c.get<size_t>("n");
  if (4 * n * sizeof(T) > c.free_memory()) c.skip("the arrays do not fit " + c.device().name);
  auto x = c.input<T>(n, {0, 100});
  auto sums = c.inout<T>(n, {0, 100});
  auto calls = c.scratch<unsigned>(1);
  std::vector<T> expected = sums.host();
  for (size_t i = 0; i < n; ++i) expected[i] += x.host()[i];
  c.expect(sums, expected, assay::ulps(0) + assay::absolute(0) + assay::relative(0));
  c.check([&] { return calls.download().front() > 0; });
  c.cache(c.get<std::string>("cache") == "hot" ? assay::Cache::hot : assay::Cache::cold);
  c.flops(static_cast<double>(n));
  c.items(static_cast<double>(n), "sums");
  c.metric("seed", static_cast<double>(c.seed()));
  c.trials(5);
  for (const unsigned threads : {block / 2, block}) {
    c.sweep({{"block", threads}}, [&] {
      add_kernel<<<n / threads, threads, 0, c.stream()>>>(x.data(), sums.data(), calls.data());
    });
  }
}
ASSAY_BENCH_TYPES(add, std::int32_t, float)
    .name("Add")
    .axis("n", assay::powers_of_two(12, 16, 4))
    .choices("cache", {"cold", "hot"});

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) return assay::run_main(argc, argv);
  const assay::Record record =
      assay::run("add", add<float>, {{"n", 4096}, {"cache", "hot"}}, assay::Options{});
  std::cout << assay::to_text({record});
  if (record.failed()) return 1;
  assay::save({record}, "add.json");
  return record.value("time") > 0 ? 0 : 1;
}
