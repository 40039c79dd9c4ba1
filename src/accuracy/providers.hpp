// The math libraries that can be tested.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "accuracy/functions.hpp"
#include "accuracy/subject.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy {

struct Provider {
  std::string name;
  std::string backend;  // that it needs; empty for the host
  std::string description;

  // These are empty where the build lacks the provider.
  std::function<std::string()> version;
  // The device is null for the host. Throws gpu::Unavailable for a function that the library lacks.
  std::function<std::unique_ptr<Subject>(const Function&, gpu::Device*)> open;

  bool on_gpu() const { return !backend.empty(); }
};

// Every build knows them all, so that it can say why one cannot run.
const std::vector<Provider>& all_providers();
// Throws a UsageError.
const Provider& provider_named(const std::string& typed);

// A provider's own file calls this before main.
bool implement_provider(const std::string& name, decltype(Provider::version) version,
                        decltype(Provider::open) open);

}  // namespace assay::accuracy
