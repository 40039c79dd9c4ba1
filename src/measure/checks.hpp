#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "assay/source_line.hpp"
#include "gpu/device.hpp"

namespace assay::measure {

// The two checks poison with different bytes, so an element that is never written fails one whatever it
// should hold.
enum class Phase : std::uint8_t { before_timing, after_timing };

struct Region {
  void* data;
  std::size_t bytes;
};

// Everything that a call's outputs are held to.
class Checks {
 public:
  explicit Checks(gpu::Memory& memory) : memory_(memory) {}

  // Both arrays are on the device. The first is poisoned from now on.
  void expect(const gpu::ArrayPair& pair, SourceLine where);
  // `complaint` returns what is wrong, or nothing.
  void require(std::function<std::string()> complaint, SourceLine where);
  void poison_too(Region region);
  // The call must leave this as it is now. Changed inputs would make later calls time other work.
  void guard_input(Region region, int number);

  bool empty() const { return expectations_.empty() && requirements_.empty(); }
  const std::vector<Region>& poisoned() const { return poisoned_; }

  void poison(Phase phase);
  // The first failure, in words. The device must be idle.
  std::optional<std::string> verify(Phase phase);
  // From the last `verify`.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Expectation {
    gpu::ArrayPair pair;
    SourceLine where;
  };
  struct Requirement {
    std::function<std::string()> complaint;
    SourceLine where;
  };
  struct GuardedInput {
    Region region;
    int number;
    std::uint64_t checksum;
  };

  std::optional<std::string> verify(const Expectation& expectation, Phase phase);
  std::string describe_element(const gpu::ArrayPair& pair, std::size_t index, Phase phase);

  gpu::Memory& memory_;
  std::vector<Expectation> expectations_;
  std::vector<Requirement> requirements_;
  std::vector<Region> poisoned_;
  std::vector<GuardedInput> inputs_;
  std::vector<std::string> warnings_;
};

}  // namespace assay::measure
