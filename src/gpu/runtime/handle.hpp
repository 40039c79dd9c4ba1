#pragma once

#include <memory>
#include <type_traits>

#include "gpu/runtime.hpp"

namespace assay::gpu {

template <auto Destroy>
struct DestroyWith {
  template <class T>
  void operator()(T* handle) const {
    ignore(Destroy(handle));
  }
};

// Owns a stream, an event, a graph ...
template <class Pointer, auto Destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, DestroyWith<Destroy>>;

}  // namespace assay::gpu
