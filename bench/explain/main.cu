// Runs the corpus, in which each planted kernel has a mended version. score.py reads the results.
#include <assay/assay.hpp>

#include <algorithm>
#include <chrono>
#include <random>
#include <stdexcept>

#include "corpus.cuh"

namespace {

template <class T>
const T* on_the_gpu(const std::vector<T>& values) {
  void* address = nullptr;
  if (cudaMalloc(&address, values.size() * sizeof(T)) != cudaSuccess ||
      cudaMemcpy(address, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice) != cudaSuccess)
    throw std::runtime_error("there is no room for the arrays");
  return static_cast<const T*>(address);
}

// All cases share the arrays, which last as long as the process.
corpus::Arrays make_arrays() {
  std::vector<unsigned> keys(corpus::count);
  std::generate(keys.begin(), keys.end(), std::mt19937());  // NOLINT(bugprone-random-generator-seed)
  std::vector<float> x(keys.size());
  std::transform(keys.begin(), keys.end(), x.begin(), [](unsigned key) { return (key >> 8U) * 0x1p-24F; });
  return {on_the_gpu(x), on_the_gpu(keys), const_cast<float*>(on_the_gpu(x)), nullptr};
}

std::string name_of(const corpus::Entry& entry) {
  return entry.cause.empty() ? entry.name : entry.cause + "/" + entry.name;
}

std::vector<std::string> names_of(const std::vector<corpus::Entry>& entries) {
  std::vector<std::string> names(entries.size());
  std::transform(entries.begin(), entries.end(), names.begin(), name_of);
  return names;
}

void run(assay::Case& c, const std::vector<corpus::Entry>& entries, bool is_mended) {
  static corpus::Arrays arrays = make_arrays();
  arrays.stream = c.stream();
  for (const corpus::Entry& entry : entries) {
    if (name_of(entry) != c.get<std::string>("kernel")) continue;
    const auto start = std::chrono::steady_clock::now();
    c.measure([&] { (is_mended ? entry.mended : entry.call)(arrays); });
    c.metric("wall", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), "s");
  }
}

void planted(assay::Case& c) { run(c, corpus::planted(), c.get<bool>("mended")); }
void held_out(assay::Case& c) { run(c, corpus::held_out(), c.get<bool>("mended")); }
void tuned(assay::Case& c) { run(c, corpus::tuned(), false); }

ASSAY_BENCH(planted).axis("kernel", names_of(corpus::planted())).axis("mended", {false, true});
ASSAY_BENCH(held_out).axis("kernel", names_of(corpus::held_out())).axis("mended", {false, true});
ASSAY_BENCH(tuned).axis("kernel", names_of(corpus::tuned()));

}  // namespace
