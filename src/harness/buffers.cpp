#include "harness/buffers.hpp"

#include "result/text.hpp"

namespace assay::harness {

using detail::Allocation;
using detail::Role;

Buffers::~Buffers() {
  for (const auto& action : at_end_) action();
}

Allocation& Buffers::allocate(Role role, std::size_t size, std::size_t element_bytes) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(size, element_bytes, &bytes)) {
    throw gpu::Error(
        formatted("out of device memory: {} elements of {} bytes cannot be addressed", size, element_bytes));
  }
  gpu::Memory& memory = device_.memory();
  Allocation& allocation = allocations_.emplace_back(
      Allocation{*this, role, bytes, gpu::allocate(memory, bytes), nullptr, std::nullopt});
  if (role == Role::scratch) {
    memory.fill(allocation.memory.get(), 0, bytes);
    device_.synchronize_stream();
  }
  return allocation;
}

Allocation* Buffers::holding(const void* address) {
  for (auto& allocation : allocations_) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(allocation.memory.get());
    if (offset < allocation.bytes) return &allocation;
  }
  return nullptr;
}

void Buffers::settle(measure::Checks& checks) {
  device_.synchronize();
  int inputs = 0;
  for (auto& allocation : allocations_) {
    const measure::Region region{allocation.memory.get(), allocation.bytes};
    if (allocation.role == Role::input) checks.guard_input(region, ++inputs);
    if (allocation.role == Role::output) checks.poison_too(region);
    if (allocation.role == Role::inout)
      device_.memory().copy(const_cast<std::byte*>(original_of(allocation)), region.data, region.bytes);
  }
}

const std::byte* Buffers::original_of(Allocation& inout) {
  if (!inout.original) inout.original = gpu::allocate(device_.memory(), inout.bytes);
  return inout.original.get();
}

void Buffers::restore_inouts() {
  for (const auto& allocation : allocations_) {
    if (allocation.original)
      device_.memory().copy(allocation.memory.get(), allocation.original.get(), allocation.bytes);
  }
}

double Buffers::counted_bytes() const {
  double total = 0;
  for (const auto& allocation : allocations_) {
    if (allocation.role != Role::scratch)
      total += static_cast<double>(allocation.bytes) * (allocation.role == Role::inout ? 2 : 1);
  }
  return total;
}

void Buffers::download(void* destination, const void* source, std::size_t bytes) {
  device_.synchronize();
  device_.memory().download(destination, source, bytes);
}

}  // namespace assay::harness

namespace assay::detail {

void* address(const Allocation& allocation) { return allocation.memory.get(); }

void download(const Allocation& allocation, void* destination) {
  allocation.owner.download(destination, allocation.memory.get(), allocation.bytes);
}

bool host_copy_is_stale(const Allocation& allocation) {
  const bool changes = allocation.role == Role::output || allocation.role == Role::scratch;
  return !allocation.host_copy_call || (changes && *allocation.host_copy_call != allocation.owner.calls());
}

void refresh_host_copy(Allocation& allocation, void* destination) {
  const bool overwritten = allocation.original && allocation.owner.calls() > 0;
  allocation.owner.download(destination, (overwritten ? allocation.original : allocation.memory).get(),
                            allocation.bytes);
  allocation.host_copy_call = allocation.owner.calls();
}

}  // namespace assay::detail
