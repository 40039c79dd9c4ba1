#include "accuracy/providers.hpp"

#include <utility>

#include "harness/words.hpp"
#include "result/exit_code.hpp"

namespace assay::accuracy {
namespace {

std::vector<Provider>& providers() {
  static std::vector<Provider> known = {
      {"cuda-math", "cuda", "CUDA's math library", {}, {}},
      {"hip-math", "hip", "AMD's device library", {}, {}},
      {"host-libm", "", "this machine's C library", {}, {}},
  };
  return known;
}

Provider& named(const std::string& typed) {
  std::vector<std::string> names;
  for (auto& provider : providers()) {
    if (provider.name == harness::lower_case(typed)) return provider;
    names.push_back(provider.name);
  }
  throw UsageError("unknown provider " + harness::quoted(typed) + harness::suggestion(typed, names));
}

}  // namespace

const std::vector<Provider>& all_providers() { return providers(); }

const Provider& provider_named(const std::string& typed) { return named(typed); }

bool implement_provider(const std::string& name, decltype(Provider::version) version,
                        decltype(Provider::open) open) {
  Provider& provider = named(name);
  provider.version = std::move(version);
  provider.open = std::move(open);
  return true;
}

}  // namespace assay::accuracy
