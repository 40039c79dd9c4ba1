// The math libraries that can be tested.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "accuracy/catalog/functions.hpp"
#include "accuracy/judge/subject.hpp"
#include "accuracy/sweep/sweep.hpp"
#include "assay/record.hpp"
#include "gpu/device.hpp"

namespace assay::accuracy {

struct Provider {
  std::string name;
  std::string backend;  // the back end that it needs: "cuda", "hip", "any", or empty for none
  std::string description;
  bool is_fast_math = false;

  // The rest are empty where the build lacks the provider.
  std::function<std::string()> version;
  // The device is null for the host. Throws gpu::Unavailable for a function that the library lacks.
  std::function<std::unique_ptr<Subject>(const Function&, gpu::Device*)> open;
  // For a provider that is loaded at run time: why it cannot run on this card, or nothing.
  std::function<std::string(const DeviceInfo&)> obstacle;
  // For a provider that is loaded at run time: the files that it may be loaded from.
  std::function<std::vector<std::string>()> files = [] { return std::vector<std::string>(); };
  // For a provider with several builds: returns the one that "name:TEXT" means. Throws a UsageError.
  std::function<Provider(const std::string&)> build_named;
  // A provider that finds its own devices has this in place of `open`. It does all of `run_sweep`, for the
  // user's code too, and its `obstacle` ignores the card.
  std::function<Record(Record subject, const Params& settings, const Progress&)> sweep;

  bool on_gpu() const { return !backend.empty(); }
  bool has_own_devices() const { return sweep != nullptr; }
  bool is_in_this_build() const { return open != nullptr || has_own_devices(); }
};

// Every build of Assay knows all providers, so that it can say why one cannot run.
const std::list<Provider>& all_providers();
// Throws a UsageError.
const Provider& provider_named(const std::string& typed);

// Returns why this provider cannot run here, or an empty string if it can.
std::string why_it_cannot_run(const Provider& provider, const DeviceInfo& gpu);

using Providers = std::vector<const Provider*>;

// Returns those of the providers that have this intrinsic.
Providers owners_of(const Function& intrinsic, const Providers& among);
// Gives each intrinsic to its owners among the named providers, or else to cuda-fast or opencl.
std::vector<std::pair<const Provider*, std::vector<const Function*>>> by_owner(
    const std::vector<const Function*>& intrinsics, const Providers& named);

// A provider's own file calls one of these before main, to fill in its functions.
Provider& provider_to_implement(const std::string& name);
bool implement_provider(const std::string& name, decltype(Provider::version) version,
                        decltype(Provider::open) open);

// The record that `run_sweep` will fill in. Throws a UsageError for settings that do not suit the function.
Record subject_for(const Function& function, const Provider& provider, const Settings& settings);

// `settings` are from Settings::params, and the device is null for the host. A function that the provider
// lacks gives `skipped`; other failures are thrown.
Record run_sweep(Record subject, const Params& settings, gpu::Device* device, const Progress& progress);

}  // namespace assay::accuracy
