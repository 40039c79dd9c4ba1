#pragma once

#include <cstddef>

#include "assay/case.hpp"
#include "gpu/runtime.hpp"

namespace assay::suite {

// `call(workspace, bytes)` is one of CUB's algorithms, which given no workspace says how large it must be.
template <class Call>
void measure_with_workspace(Case& c, Call call) {
  std::size_t bytes = 0;
  gpu::check(call(nullptr, bytes), "CUB");
  const auto workspace = c.scratch<char>(bytes);
  c.measure([&] { gpu::check(call(workspace.data(), bytes), "CUB"); });
}

}  // namespace assay::suite
