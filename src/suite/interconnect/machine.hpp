#pragma once

#include <vector>

#include "gpu/platform.hpp"
#include "gpu/runtime.hpp"
#include "suite/interconnect/topology.hpp"

namespace assay::suite {

// The cards that the runtime can see.
class Machine final : public Topology {
 public:
  int cards() const override { return static_cast<int>(devices_.size()); }

  bool has_peer_access(int from, int to) const override {
    int possible = 0;
    GPU_CALL(DeviceCanAccessPeer, &possible, from, to);
    return possible != 0;
  }

  gpu::Links links(int card) const override { return gpu::read_links(devices_.at(card)); }

 private:
  std::vector<DeviceInfo> devices_ = gpu::survey().devices;
};

}  // namespace assay::suite
