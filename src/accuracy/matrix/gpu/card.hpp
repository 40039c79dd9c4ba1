// The matrix instructions of the current device. Only programs with a GPU back end link this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/matrix/unit.hpp"
#include "assay/device_info.hpp"

namespace assay::matrix {

// Returns a unit for each instruction that multiplies the type, the fastest first. Throws gpu::Unavailable
// with the reason if there is none.
std::vector<Unit> units_of_card(const DeviceInfo& device, Element type);

// Returns the model of "wgmma", "mma" or "mfma" for the type, in some milliseconds. It is empty if the card
// lacks the instruction, or if no model explains all its results.
std::optional<Model> model_of_card(const DeviceInfo& device, Element type, const std::string& instruction);

}  // namespace assay::matrix
