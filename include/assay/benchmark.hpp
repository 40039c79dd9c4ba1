#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "assay/callback.hpp"
#include "assay/case.hpp"
#include "assay/element.hpp"
#include "assay/value.hpp"

namespace assay {
namespace detail {

struct Definition;

template <class T>
struct TypeTag {
  using type = T;
};

Definition& define_benchmark(const char* name, Callback<void, Case&> body);
std::string type_name(Element element, const std::type_info& type);

}  // namespace detail

// A registered benchmark. It runs once for each combination of its axes' values.
class Benchmark {
 public:
  explicit Benchmark(detail::Definition& definition) : definition_(&definition) {}

  Benchmark& axis(const std::string& name, std::initializer_list<Value> values);
  template <class T>
  Benchmark& axis(const std::string& name, const std::vector<T>& values) {
    return add_axis(name, std::vector<Value>(values.begin(), values.end()), false);
  }
  // An axis that the command line can narrow but not extend, since the code knows each value by name.
  Benchmark& choices(const std::string& name, const std::vector<Value>& values);

  // In place of the function's name.
  Benchmark& name(const std::string& name);
  // Lower runs earlier. Equals run as registered; the default is 0.
  Benchmark& order(int position);
  // Roughly how many seconds all its cases take on a large card, for a first estimate of a run's time.
  Benchmark& weight(double seconds);
  // Another word that selects it.
  Benchmark& keyword(const std::string& word);

 private:
  Benchmark& add_axis(const std::string& name, std::vector<Value> values, bool closed);

  detail::Definition* definition_;
};

// 2^first, 2^(first + step) ... up to 2^last
std::vector<std::int64_t> powers_of_two(int first, int last, int step = 1);

// The value that a type has on the axis "type": "f32", "i64" ... or its C++ name.
template <class T>
std::string type_name() {
  return detail::type_name(std::is_same_v<T, bool> ? Element::opaque : element_of<T>(), typeid(T));
}

// `body` takes a Case&.
template <class F>
Benchmark add_benchmark(const char* name, F body) {
  return Benchmark(detail::define_benchmark(name, detail::Callback<void, Case&>(static_cast<F&&>(body))));
}

// `body` takes a Case& and a tag, whose member `type` is one of Types.
template <class... Types, class F>
Benchmark add_typed_benchmark(const char* name, F body) {
  const auto dispatch = [body](Case& c) {
    const auto wanted = c.get<std::string>("type");
    ((wanted == type_name<Types>() ? body(c, detail::TypeTag<Types>()) : void()), ...);
  };
  return add_benchmark(name, dispatch).choices("type", {type_name<Types>()...});
}

// Runs the registered benchmarks by the command line, and returns the exit code. A program with no main of
// its own gets one that calls this.
int run_main(int argc, const char* const* argv);

}  // namespace assay

#define ASSAY_DETAIL_JOIN(a, b) a##b
#define ASSAY_DETAIL_REGISTRATION(number) \
  [[maybe_unused]] static const ::assay::Benchmark ASSAY_DETAIL_JOIN(assay_benchmark_, number)

// Registers `void function(assay::Case&)`.
#define ASSAY_BENCH(function) \
  ASSAY_DETAIL_REGISTRATION(__COUNTER__) = ::assay::add_benchmark(#function, &(function))

// Registers `template <class T> void function(assay::Case&)` with the axis "type".
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASSAY_BENCH_TYPES(function, ...)                                              \
  ASSAY_DETAIL_REGISTRATION(__COUNTER__) = ::assay::add_typed_benchmark<__VA_ARGS__>( \
      #function, [](::assay::Case& c, auto tag) { function<typename decltype(tag)::type>(c); })
// NOLINTEND(bugprone-macro-parentheses)
