// The C library that this process runs with. Looking functions up by name keeps the compiler's own versions
// out, and lets LD_PRELOAD put another library under test.
#include <filesystem>

#include "accuracy/host_subject.hpp"
#include "accuracy/providers.hpp"
#include "accuracy/types.hpp"
#include "os/host.hpp"
#include "os/library.hpp"
#include "os/places.hpp"

namespace assay::accuracy {
namespace {

template <class Signature>
Signature* find(const std::string& name) {
  auto* const found = os::Library::process().find<Signature>(name.c_str());
  if (found == nullptr) throw gpu::Unavailable("not in this C library");
  return found;
}

template <class Number>
HostCall tested(const Function& function) {
  const Family& family = *function.family;
  if (family.stem == "rcp") return each_on_host<Number>([](Number x, Number) { return 1 / x; });
  if (family.stem == "div") return each_on_host<Number>([](Number x, Number y) { return x / y; });
  if (family.arguments != Arguments::x)
    return each_on_host<Number>(find<Number(Number, Number)>(function.c_name));
  if (family.stem == "lgamma") {
    // The plain one sets a global, which every core would write at once.
    auto* const call = find<Number(Number, int*)>(function.c_name + "_r");
    return each_on_host<Number>([call](Number x, Number) {
      int sign = 0;
      return call(x, &sign);
    });
  }
  if (family.stem == "sincos") {
    auto* const both = find<void(Number, Number*, Number*)>(function.c_name);
    return each_on_host<Number>([both, wants_sine = family.part == ".sin"](Number x, Number) {
      Number sine = 0;
      Number cosine = 0;
      both(x, &sine, &cosine);
      return wants_sine ? sine : cosine;
    });
  }
  return each_on_host<Number>(
      [call = find<Number(Number)>(function.c_name)](Number x, Number) { return call(x); });
}

// Where the calling convention is known, a half travels in the low bits of the register that a float would.
HostCall tested_on_halves(const Function& function) {
#if defined(__x86_64__) || defined(__aarch64__)
  const auto widened = [](std::uint16_t bits) { return gpu::bit_cast<float>(std::uint32_t{bits}); };
  if (function.family->stem != "sincos") {
    return each_on_host<std::uint16_t>(
        [=, call = find<float(float, float)>(function.c_name)](auto x, auto y) {
          return static_cast<std::uint16_t>(gpu::bit_cast<std::uint32_t>(call(widened(x), widened(y))));
        });
  }
#endif
  throw gpu::Unavailable("not in this C library");
}

std::unique_ptr<Subject> open(const Function& function, gpu::Device* /*device*/) {
  const auto reference = reference_of(*function.family);
  if (function.type == Type::f32) return make_host_subject(reference, tested<float>(function));
  return make_host_subject(
      reference, function.type == Type::f64 ? tested<double>(function) : tested_on_halves(function));
}

std::string describe_library() {
  std::string text = os::c_library_version();
  for (const auto& function : all_functions()) {
    const void* address = os::Library::process().find<void>(function.c_name.c_str());
    // `div` is the C library's division of integers.
    if (address == nullptr || function.family->stem == "div") continue;
    const std::string file = std::filesystem::path(os::file_of(address)).filename();
    if (!os::is_system_math_library(file) && text.find(file) == std::string::npos)
      text += (text.empty() ? "" : " with ") + file;
  }
  return text;
}

std::string version() {
  static const std::string text = describe_library();
  return text;
}

[[maybe_unused]] const bool implemented = implement_provider("host-libm", version, open);

}  // namespace
}  // namespace assay::accuracy
