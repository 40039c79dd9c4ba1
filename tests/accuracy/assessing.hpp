#pragma once

#include <string>

#include "accuracy/assess.hpp"
#include "accuracy/bounds.hpp"
#include "accuracy/range.hpp"

namespace assay::test {

inline const accuracy::Function& function_named(const std::string& name) {
  return *accuracy::functions_named(name).front();
}

inline accuracy::Inputs inputs_in(const std::string& range) {
  const auto [first, last] = accuracy::InputRange::parse(range);
  return {first, last - first + std::uint64_t{1}, last - first + std::uint64_t{1}, 1};
}

inline Record assessed(accuracy::Subject& subject, const std::string& name, const accuracy::Inputs& inputs,
                       const std::string& bounds = "opencl") {
  Record record;
  const accuracy::Function& function = function_named(name);
  accuracy::assess(subject, function, inputs, accuracy::bound_for(function, bounds), [](double) {}, record);
  return record;
}

inline Example example_of(const Record& record, const std::string& error_class) {
  for (const auto& example : record.worst) {
    if (example.error_class == error_class) return example;
  }
  return {"absent", {""}, "", ""};
}

}  // namespace assay::test
