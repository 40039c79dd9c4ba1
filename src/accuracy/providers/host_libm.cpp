// The C library that this process runs with. Looking functions up by name keeps the compiler's own versions
// out, and lets LD_PRELOAD put another library under test.
#include <filesystem>

#include "accuracy/host_subject.hpp"
#include "accuracy/providers.hpp"
#include "os/host.hpp"
#include "os/library.hpp"
#include "result/text.hpp"

namespace assay::accuracy {
namespace {

template <class Signature>
Signature* find(const Function& function) {
  return os::Library::process().find<Signature>(function.c_name().c_str());
}

std::function<float(float)> tested(const Function& function) {
  if (function.c_name() != "sincosf") return find<float(float)>(function);
  auto* const both = find<void(float, float*, float*)>(function);
  if (both == nullptr) return nullptr;
  return [both, wants_sine = function.name == "sincosf.sin"](float x) {
    float sine = 0;
    float cosine = 0;
    both(x, &sine, &cosine);
    return wants_sine ? sine : cosine;
  };
}

std::unique_ptr<Subject> open(const Function& function, gpu::Device* /*device*/) {
  const auto found = tested(function);
  if (!found) throw gpu::Unavailable("not in this C library");
  return make_host_subject(found, function.reference);
}

std::string version() {
  std::string text = os::c_library_version();
  for (const auto& function : all_functions()) {
    const std::string file = std::filesystem::path(os::file_of(find<void>(function))).filename();
    const bool is_system_library = file.rfind("libm.so", 0) == 0;
    if (!is_system_library && text.find(file) == std::string::npos)
      text += (text.empty() ? "" : " with ") + file;
  }
  return text;
}

[[maybe_unused]] const bool implemented = implement_provider("host-libm", version, open);

}  // namespace
}  // namespace assay::accuracy
