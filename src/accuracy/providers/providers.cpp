#include "accuracy/providers/providers.hpp"

#include <map>
#include <utility>

#include "accuracy/catalog/types.hpp"
#include "accuracy/sweep/assess.hpp"
#include "base/errors.hpp"
#include "base/os/host.hpp"
#include "base/words.hpp"
#include "table/ordered.hpp"

namespace assay::accuracy {
namespace {

std::list<Provider>& providers() {
  static std::list<Provider> known = {
      {"cuda-math", "cuda", "CUDA's math library"},
      {"cuda-fast", "cuda", "the same under --use_fast_math, and its intrinsics", true},
      {"llvm-libm", "any", "LLVM's C library"},
      {"hip-math", "hip", "AMD's device library"},
      {"host-libm", "", "this machine's C library"},
      {"opencl", "", "an OpenCL device's built-in functions"},
  };
  return known;
}

Candidate candidate_for(const Function& function, const Provider& provider) {
  Candidate candidate{function.type, provider.on_gpu()};
  candidate.result_type = function.result_type;
  candidate.rounding = function.rounding;
  if (function.form == Form::native) candidate.form = Form::native;
  if (!provider.is_fast_math) return candidate;
  candidate.form = function.is_intrinsic() || function.type != Element::f32 ? function.form : Form::fast;
  candidate.flushes = candidate.form == Form::fast;
  candidate.default_bounds = "cuda";
  return candidate;
}

}  // namespace

const std::list<Provider>& all_providers() { return providers(); }

Provider& provider_to_implement(const std::string& name) {
  std::vector<std::string> names;
  for (auto& provider : providers()) {
    if (provider.name == lower_case(name)) return provider;
    names.push_back(provider.name);
  }
  throw UsageError("unknown provider " + in_quotes(name) + suggestion(name, names));
}

const Provider& provider_named(const std::string& typed) {
  const auto colon = typed.find(':');
  const Provider& provider = provider_to_implement(typed.substr(0, colon));
  if (colon == std::string::npos) return provider;
  if (!provider.build_named) throw UsageError(provider.name + " has no builds to choose from here");
  static std::map<std::string, Provider> builds;
  const std::string name = provider.name + typed.substr(colon);
  if (builds.count(name) == 0) builds.emplace(name, provider.build_named(typed.substr(colon + 1)));
  return builds.at(name);
}

std::string why_it_cannot_run(const Provider& provider, const DeviceInfo& gpu) {
  if (provider.is_in_this_build()) return provider.obstacle ? provider.obstacle(gpu) : "";
  if (provider.backend == "any") return "this build of Assay lacks it";
  return "it needs a " + provider.backend + " build of Assay, on that vendor's GPU";
}

Providers owners_of(const Function& intrinsic, const Providers& among) {
  Providers owners;
  for (const Provider* provider : among) {
    if (intrinsic.form == Form::native ? provider->has_own_devices() : provider->is_fast_math)
      owners.push_back(provider);
  }
  return owners;
}

std::vector<std::pair<const Provider*, std::vector<const Function*>>> by_owner(
    const std::vector<const Function*>& intrinsics, const Providers& named) {
  Ordered<std::vector<const Function*>, const Provider*> shares;
  for (const Function* intrinsic : intrinsics) {
    Providers owners = owners_of(*intrinsic, named);
    if (owners.empty())
      owners = owners_of(*intrinsic, {&provider_named("cuda-fast"), &provider_named("opencl")});
    for (const Provider* owner : owners) shares[owner].push_back(intrinsic);
  }
  return {shares.begin(), shares.end()};
}

bool implement_provider(const std::string& name, decltype(Provider::version) version,
                        decltype(Provider::open) open) {
  Provider& provider = provider_to_implement(name);
  provider.version = std::move(version);
  provider.open = std::move(open);
  return true;
}

Record subject_for(const Function& function, const Provider& provider, const Settings& settings) {
  return subject_for(function.name(), provider.name, *reference_of(*function.family),
                     candidate_for(function, provider), settings);
}

Record run_sweep(Record subject, const Params& settings, gpu::Device* device, const Progress& progress) {
  const Provider& provider = provider_named(required(subject.params, "provider").to_string());
  if (provider.has_own_devices()) return provider.sweep(std::move(subject), settings, progress);
  const Function& function =
      *functions_named(subject.name, {type_named(required(subject.params, "type").to_string())}).front();
  const auto reference = reference_of(*function.family);
  subject.platform = device != nullptr ? device->info().name : os::processor_type();
  subject.provider_version = provider.version();
  try {
    if (function.is_intrinsic() && !provider.is_fast_math)
      throw gpu::Unavailable("only cuda-fast has the intrinsics");
    const Plan plan = plan_for(*reference, candidate_for(function, provider), Settings::from(settings));
    assess(*provider.open(function, device), *reference, plan, progress, subject);
  } catch (const gpu::Unavailable& reason) {
    subject.status = Status::skipped;
    subject.message = reason.what();
  }
  return subject;
}

}  // namespace assay::accuracy
