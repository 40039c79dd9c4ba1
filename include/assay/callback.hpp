#pragma once

#include <type_traits>

namespace assay::detail {

// Owns a callable, as std::function does. <functional> would add a second to every user's compile.
template <class Result, class... Args>
class Callback {
 public:
  template <class F, std::enable_if_t<!std::is_same_v<F, Callback>, int> = 0>
  explicit Callback(F callable)
      : callable_(static_cast<void*>(new F(static_cast<F&&>(callable)))),
        invoke_([](void* f, Args... args) { return static_cast<Result>((*static_cast<F*>(f))(args...)); }),
        destroy_([](void* f) { delete static_cast<F*>(f); }) {}

  Callback(Callback&& other) noexcept
      : callable_(other.callable_), invoke_(other.invoke_), destroy_(other.destroy_) {
    other.callable_ = nullptr;
  }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  Callback& operator=(Callback&&) = delete;
  ~Callback() { destroy_(callable_); }

  Result operator()(Args... args) const { return invoke_(callable_, args...); }

 private:
  void* callable_;
  Result (*invoke_)(void*, Args...);
  void (*destroy_)(void*);
};

}  // namespace assay::detail
