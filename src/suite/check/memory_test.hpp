// Takes a card's memory through a cycle of patterns, one stretch at a time. Every bit is held at 0 and at 1,
// beside like and unlike neighbours, and is inverted in passes that go up and down.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "gpu/allocation.hpp"
#include "suite/check/patterns.hpp"

namespace assay::suite {

class MemoryTest {
 public:
  // Takes this many bytes, or a little fewer if the card cannot give them.
  MemoryTest(gpu::Memory& memory, std::size_t bytes, std::uint64_t seed);

  // Returns the next stretch, of at most this many bytes. They must run in this order.
  Stretch next(std::size_t most_bytes);
  void count(const Stretch& stretch, const Damage& damage);

  // Whether the stretches so far have read every pattern back.
  bool has_given_a_cycle() const;
  bool has_found_wrong() const { return !complaint_.empty(); }
  Record record(Record subject) const;

 private:
  gpu::Owned<std::uint64_t> memory_;
  std::size_t words_;
  std::uint64_t seed_;
  std::size_t pass_ = 0;
  std::size_t done_ = 0;  // words of this pass
  double words_checked_ = 0;
  std::string complaint_;
};

}  // namespace assay::suite
