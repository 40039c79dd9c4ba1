// Faults from public bug reports, each of which a sweep must find unaided, on the host and on a GPU alike.
#pragma once

#include <cmath>
#include <cstdlib>

#include "cli/running.hpp"

namespace assay::test {

inline constexpr const char* gelu_by_erf = "0.5f*x*(1.f+erff(x*0.70710678f))";

inline Words with(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline Ran math(const std::string& program, const Words& arguments, const Words& environment = {}) {
  return Ran(program, with({"math", "--json-file", "out.json"}, arguments), environment);
}

struct Shown {
  double x = NAN;
  double got = NAN;
  double expected = NAN;
};

inline Shown example(const Ran& ran, std::size_t index, const std::string& error_class) {
  const auto number = [](const nlohmann::json& text) {
    return std::strtod(text.get<std::string>().c_str(), nullptr);
  };
  for (const auto& worst : ran.record(index).at("worst")) {
    if (worst.at("class") == error_class)
      return {number(worst.at("input").at(0)), number(worst.at("got")), number(worst.at("expected"))};
  }
  ADD_FAILURE() << "no example of " << error_class;
  return {};
}

inline void expect_faults_of_gelu(const Ran& ran) {
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  // Once erf rounds to -1, no digit is left.
  const Shown cancelled = example(ran, 0, "max_error");
  EXPECT_GT(ran.metric(0, "max_error"), 1e6);
  EXPECT_THAT(cancelled.x, ::testing::AllOf(::testing::Lt(-5), ::testing::Gt(-14)));
  const Shown lost = example(ran, 0, "wrong_nan");
  EXPECT_EQ(lost.x, -HUGE_VAL);
  EXPECT_EQ(lost.expected, 0);
}

inline void expect_overflow_in_tanh(const Ran& ran) {
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  const Shown overflowed = example(ran, 0, "wrong_nan");
  EXPECT_GT(overflowed.x, 44);
  EXPECT_TRUE(std::isnan(overflowed.got));
  EXPECT_EQ(overflowed.expected, 1);
}

inline void expect_lost_digits_in_exp(const Ran& ran) {
  EXPECT_EQ(ran.exit_code, 1) << ran.err;
  // The constant is short of log2(e) by 1.926e-8, so the result is off by ln(2) times that for each unit of
  // x.
  const Shown worst = example(ran, 0, "max_error");
  EXPECT_GT(std::fabs(worst.x), 600);
  EXPECT_NEAR((1 - worst.got / worst.expected) / worst.x, 1.335e-8, 1e-11);
}

inline const Words gelu_report = {"--expr", gelu_by_erf, "--against", "gelu"};
inline const Words tanh_report = {"--expr", "(expf(2*x)-1)/(expf(2*x)+1)", "--against", "tanh"};
inline const Words exp_report = {"--expr", "exp2(x*1.44269504f)", "--against", "exp", "--type", "f64"};

}  // namespace assay::test
