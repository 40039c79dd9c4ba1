#include <nvml.h>

#include "gpu/device.hpp"
#include "gpu/links.hpp"
#include "os/library.hpp"
#include "result/text.hpp"

// Whether the call succeeded. A driver that lacks the function counts as not supporting it.
#define NVML_TRY(function, ...) succeeds(ASSAY_FIND(nvml, function), __VA_ARGS__)

namespace assay::gpu {
namespace {

template <class Function, class... Arguments>
bool succeeds(Function* function, Arguments... arguments) {
  return function != nullptr && function(arguments...) == NVML_SUCCESS;
}

std::string address_of(const nvmlPciInfo_t& pci) {
  return formatted("{:04x}:{:02x}:{:02x}", pci.domain, pci.bus, pci.device);
}

std::vector<NvLink> nvlinks_of(const os::Library& nvml, nvmlDevice_t card) {
  std::vector<NvLink> links;
  for (unsigned index = 0; index < NVML_NVLINK_MAX_LINKS; ++index) {
    nvmlEnableState_t state{};
    if (!NVML_TRY(nvmlDeviceGetNvLinkState, card, index, &state)) continue;  // the card has no such link
    NvLink& link = links.emplace_back();
    link.up = state == NVML_FEATURE_ENABLED;
    nvmlIntNvLinkDeviceType_t far_end{};
    link.to_switch = NVML_TRY(nvmlDeviceGetNvLinkRemoteDeviceType, card, index, &far_end) &&
                     far_end == NVML_NVLINK_DEVICE_TYPE_SWITCH;
    nvmlPciInfo_t pci{};
    if (NVML_TRY(nvmlDeviceGetNvLinkRemotePciInfo, card, index, &pci)) link.remote = address_of(pci);
  }
  return links;
}

}  // namespace

Links read_links(const DeviceInfo& device) {
  const auto library = os::Library::open({"libnvidia-ml.so.1"});
  if (!library) throw Unavailable("libnvidia-ml.so.1 was not found");
  const os::Library& nvml = *library;
  if (!succeeds(ASSAY_FIND(nvml, nvmlInit))) throw Unavailable("NVML does not start");
  nvmlDevice_t card = nullptr;
  if (!NVML_TRY(nvmlDeviceGetHandleByUUID, device.uuid.c_str(), &card) &&
      !NVML_TRY(nvmlDeviceGetHandleByPciBusId, device.pci_bus_id.c_str(), &card)) {
    throw Unavailable("NVML does not know this device");
  }

  Links links;
  nvmlPciInfo_t pci{};
  if (NVML_TRY(nvmlDeviceGetPciInfo, card, &pci)) links.address = address_of(pci);
  unsigned value = 0;
  if (NVML_TRY(nvmlDeviceGetMaxPcieLinkGeneration, card, &value))
    links.pcie_generation = static_cast<int>(value);
  if (NVML_TRY(nvmlDeviceGetMaxPcieLinkWidth, card, &value)) links.pcie_lanes = static_cast<int>(value);
  links.nvlinks = nvlinks_of(nvml, card);
  return links;
}

}  // namespace assay::gpu
