#pragma once

#include "gpu/kernel.cuh"
#include "suite/check/patterns.hpp"

namespace assay::suite {

// Does one thread's share of a stretch. It has several loads in flight, so that few threads can keep the
// memory busy.
__device__ inline void march(const Stretch& stretch, Damage* damage, std::size_t thread,
                             std::size_t threads) {
  constexpr int in_flight = 8;
  auto* const memory = reinterpret_cast<ulonglong2*>(stretch.memory);
  const std::size_t pairs = stretch.words / 2;
  const auto place = [&](std::size_t i) {
    return stretch.first / 2 + (stretch.is_descending ? pairs - 1 - i : i);
  };
  Damage found{};
  const auto compare = [&](std::uint64_t got, std::size_t word) {
    if (const std::uint64_t bits = got ^ stretch.expected.at(word); bits != 0)
      found = {found.words + 1, found.bits | bits, word};
  };
  for (std::size_t start = thread; start < pairs; start += in_flight * threads) {
    ulonglong2 got[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i)
      got[i] = memory[place(start + i * threads < pairs ? start + i * threads : start)];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      if (start + i * threads >= pairs) break;
      const std::size_t pair = place(start + i * threads);
      compare(got[i].x, 2 * pair);
      compare(got[i].y, 2 * pair + 1);
      memory[pair] = make_ulonglong2(stretch.next.at(2 * pair), stretch.next.at(2 * pair + 1));
    }
  }
  if (found.words == 0 || !stretch.is_checked) return;
  atomicAdd(&damage->words, found.words);
  atomicOr(&damage->bits, found.bits);
  atomicMax(&damage->last_word, found.last_word);
}

}  // namespace assay::suite
