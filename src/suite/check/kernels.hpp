// All that the vote, the memory patterns and the burn ask of a card. The tests put a simulation behind it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/matrix/model.hpp"
#include "gpu/device.hpp"
#include "suite/check/patterns.hpp"
#include "suite/check/work.hpp"

namespace assay::suite {

struct Launch {
  Work work;
  // Each block has a multiprocessor to itself. A further wave reaches one that the first has missed, and a
  // launch that has any must be alone in the queue.
  int waves = 1;
  // If this has any words, further warps of each block do it meanwhile. Only fp32 and matrix_f16 allow that.
  Stretch stretch;
};

struct Outcome {
  std::vector<Ballot> ballots;
  Damage damage{};
};

class Kernels {
 public:
  static constexpr int most_queued = 32;
  static constexpr int most_waves = 4;

  virtual ~Kernels() = default;

  // Returns false if the card lacks the unit, or this build lacks its instruction.
  virtual bool has(Unit unit) = 0;
  // Returns "wgmma", "mma" or "mfma".
  virtual std::string matrix_instruction() = 0;
  // Returns how a matrix unit rounds its floats, or nothing if no model fits it.
  virtual std::optional<matrix::Model> model_of(Unit unit) = 0;
  virtual unsigned shared_words() = 0;

  // Returns at once, so that the card need never wait for the host.
  virtual void queue(const Launch& launch) = 0;
  // Waits for the oldest launch that has not been taken.
  virtual Outcome take() = 0;
};

std::unique_ptr<Kernels> open_kernels(gpu::Device& device);

}  // namespace assay::suite
