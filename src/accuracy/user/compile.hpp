// Compiles a user's function into a file that a worker can load.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accuracy/user/code.hpp"
#include "assay/element.hpp"
#include "base/errors.hpp"

namespace assay::accuracy::user {

// How many inputs each thread of the timing kernel holds.
inline constexpr unsigned inputs_held = 4;

struct Target {
  Element type = Element::f32;
  bool has_y = false;
  std::string backend;                                // "cuda" or "hip"; empty for the host
  std::string architecture;                           // of the GPU; if empty, the code is only checked
  std::optional<Element> result_type = std::nullopt;  // if it is not `type`
};

struct Executable {
  std::string path;
  std::string compiler;  // "NVRTC 13.0"
  std::string warnings;  // what the compiler printed
};

class DoesNotCompile : public UsageError {
 public:
  DoesNotCompile(const std::string& line, std::string from_compiler)
      : UsageError(line), messages(std::move(from_compiler)) {}

  std::string messages;
};

// Writes files whose names begin with `stem`. The compiler runs in another process, so this one must not have
// used a GPU. Throws DoesNotCompile, or gpu::Unavailable if there is no compiler.
Executable compile(const Code& code, const Target& target, const std::string& stem);

// Whether these flags make a GPU take subnormal numbers of this type for zeros.
bool flushes_on_gpu(const std::vector<std::string>& flags, Element type);

// The compiler's messages place the user's text in these files, at the user's own lines and columns.
struct TextFiles {
  std::string source;
  std::string function;  // the expression or the entry
};

std::string wrapped(const Code& code, const Target& target, const TextFiles& files);

}  // namespace assay::accuracy::user
