#pragma once

#include <cfenv>

namespace assay::accuracy {

// Gives this thread its floating-point mode back.
class ModeKeeper {
 public:
  ModeKeeper() { std::fegetenv(&own_); }
  explicit ModeKeeper(const std::fenv_t& meanwhile) : ModeKeeper() { std::fesetenv(&meanwhile); }
  ModeKeeper(const ModeKeeper&) = delete;
  ModeKeeper& operator=(const ModeKeeper&) = delete;
  ~ModeKeeper() { std::fesetenv(&own_); }

 private:
  std::fenv_t own_{};
};

}  // namespace assay::accuracy
