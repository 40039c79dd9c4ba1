#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "primbench/scalar.hpp"

namespace primbench {

// What a benchmark says of itself: strings, truth values, numbers and nested objects, by key.
class json {
 public:
  struct entry {
    detail::scalar value;
    std::shared_ptr<const json> object;  // in place of the value; constant, so that copies can share it
  };

  // Replaces an earlier value.
  template <class T>
  json& add(std::string_view key, const T& value) {
    if constexpr (std::is_same_v<T, json>) {
      entries_[std::string(key)] = {{}, std::make_shared<const json>(value)};
    } else {
      entries_[std::string(key)] = {detail::to_scalar(value), nullptr};
    }
    return *this;
  }

  // Exits if the key is absent or was added with another type.
  template <class T>
  T get(std::string_view key) const {
    if constexpr (std::is_same_v<T, json>) {
      return *find(key, nullptr).object;
    } else {
      const detail::scalar storage = detail::stored<T>{};
      return detail::from_scalar<T>(find(key, &storage).value);
    }
  }

  // As JSON, on one line.
  std::string serialize() const;
  // "cfg: { blocks: 256, threads: 128 }, type: f32"
  std::string serialize_name() const;

  const std::map<std::string, entry, std::less<>>& entries() const { return entries_; }

 private:
  // An entry of the same type as `like`, or an object if that is null.
  const entry& find(std::string_view key, const detail::scalar* like) const;

  std::map<std::string, entry, std::less<>> entries_;
};

}  // namespace primbench
