#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace assay {
namespace detail {

struct Allocation;

void* address(const Allocation& allocation);
void download(const Allocation& allocation, void* destination);
bool host_copy_is_stale(const Allocation& allocation);
void refresh_host_copy(Allocation& allocation, void* destination);

}  // namespace detail

// Device memory that a Case owns. Copies refer to the same memory, and last until the benchmark returns.
template <class T>
class Buffer {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> has no array to copy to: use unsigned char");

 public:
  using value_type = T;

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  // A copy on the host, kept between calls: the original values of an input or inout, the latest of the
  // others. It does not notice kernels that you launch outside `measure`: after those, use `download`.
  const std::vector<T>& host() const {
    if (detail::host_copy_is_stale(*allocation_)) {
      host_->resize(size_);
      detail::refresh_host_copy(*allocation_, host_->data());
    }
    return *host_;
  }

  // What is on the device now.
  std::vector<T> download() const {
    std::vector<T> values(size_);
    detail::download(*allocation_, values.data());
    return values;
  }

 private:
  friend class Case;

  Buffer(detail::Allocation& allocation, std::size_t size, std::vector<T>* host)
      : allocation_(&allocation),
        data_(static_cast<T*>(detail::address(allocation))),
        size_(size),
        host_(host) {}

  detail::Allocation* allocation_;
  T* data_;
  std::size_t size_;
  std::vector<T>* host_;
};

}  // namespace assay
