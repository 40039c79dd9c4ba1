#include <primbench.hpp>

#include <atomic>
#include <forward_list>
#include <limits>
#include <list>

#include "primbench/exits.hpp"

namespace {

using std::vector;
using Limits64 = std::numeric_limits<std::int64_t>;
constexpr std::uint64_t most_unsigned = std::numeric_limits<std::uint64_t>::max();

TEST(PrimbenchAssert, NamesTheFileAndLineAndBothValues) {
  const int line = __LINE__ + 1;
  const auto assertion = [] { PRIMBENCH_ASSERT(3, 4); };
  EXPECT_FAILS_WITH(
      std::string(__FILE__ ":") + std::to_string(line) + ": assertion failed: expected 4, actual 3\n",
      assertion());
}

TEST(PrimbenchAssert, EvaluatesItsArgumentsOnce) {
  int calls = 0;
  PRIMBENCH_ASSERT(vector<int>{++calls}, {1});
  EXPECT_EQ(calls, 1);
}

TEST(PrimbenchAssert, ScalarsMayDifferInType) {
  EXPECT_PASSES(PRIMBENCH_ASSERT(3, 3UL));
  EXPECT_PASSES(PRIMBENCH_ASSERT(3, 3.0F));
  EXPECT_PASSES(PRIMBENCH_ASSERT(true, 1));
  EXPECT_PASSES(PRIMBENCH_ASSERT(-0.0, 0.0F));
  EXPECT_FAILS_WITH("expected 3.5, actual 3, difference 0.5, tolerance 0", PRIMBENCH_ASSERT(3, 3.5));
  EXPECT_FAILS_WITH("expected true, actual false", PRIMBENCH_ASSERT(false, true));
}

TEST(PrimbenchAssert, CharactersPrintAsNumbers) {
  EXPECT_FAILS_WITH("expected 0, actual 65", PRIMBENCH_ASSERT('A', '\0'));
  EXPECT_FAILS_WITH("actual values: {-3, 27}", PRIMBENCH_ASSERT(vector<signed char>{-3, 27}, {0, 0}));
}

TEST(PrimbenchAssert, IntegersCompareExactly) {
  EXPECT_FAILS_WITH("expected 9223372036854775806, actual 9223372036854775807",
                    PRIMBENCH_ASSERT(Limits64::max(), Limits64::max() - 1));
  EXPECT_FAILS_WITH("expected 18446744073709551615, actual -1", PRIMBENCH_ASSERT(-1L, most_unsigned));
  EXPECT_FAILS_WITH("expected 4294967295, actual -1", PRIMBENCH_ASSERT(-1, 4294967295U));
  EXPECT_FAILS_WITH("expected 1, actual -1", PRIMBENCH_ASSERT(-1, 1U));
  EXPECT_FAILS_WITH("actual 9007199254740993, difference 1", PRIMBENCH_ASSERT(9007199254740993L, 0x1p53));
  const auto huge = primbench::detail::int128{1} << 100U;
  EXPECT_FAILS_WITH("actual 1267650600228229401496703205377", PRIMBENCH_ASSERT(huge + 1, huge));
  EXPECT_FAILS_WITH("actual 16777217\n", PRIMBENCH_ASSERT(std::atomic<int>(16777217), 16777216));
}

TEST(PrimbenchAssert, TheToleranceIsAbsoluteAndInclusive) {
  EXPECT_PASSES(PRIMBENCH_ASSERT(1.5, 1.0, 0.5));
  EXPECT_PASSES(PRIMBENCH_ASSERT(0.3, 1.0, 0.7));
  EXPECT_PASSES(PRIMBENCH_ASSERT(1, 1.5F, 1));
  EXPECT_FAILS_WITH("expected 1000, actual 1000.75, difference 0.75, tolerance 0.5",
                    PRIMBENCH_ASSERT(1000.75, 1000.0, 0.5));
  EXPECT_FAILS_WITH("tolerance -1, which must be 0 or more", PRIMBENCH_ASSERT(1.0, 1.0, -1));
  EXPECT_FAILS_WITH("tolerance nan, which must be 0 or more", PRIMBENCH_ASSERT(1.0, 1.0, NAN));
}

TEST(PrimbenchAssert, TheToleranceIsIgnoredBetweenIntegers) {
  EXPECT_FAILS_WITH("expected 2, actual 1\n", PRIMBENCH_ASSERT(1, 2, 10.0));
  EXPECT_FAILS_WITH("index 0: expected 2, actual 1\n", PRIMBENCH_ASSERT(vector<int>{1}, {2}, 10.0));
}

TEST(PrimbenchAssert, NanMatchesOnlyNan) {
  EXPECT_FAILS_WITH("expected 1, actual nan", PRIMBENCH_ASSERT(NAN, 1.0F, INFINITY));
  EXPECT_FAILS_WITH("expected nan, actual 1", PRIMBENCH_ASSERT(1, NAN, 1e9));
  EXPECT_PASSES(PRIMBENCH_ASSERT(NAN, NAN));
  EXPECT_PASSES(PRIMBENCH_ASSERT(INFINITY, HUGE_VAL));
  EXPECT_FAILS_WITH("expected -inf, actual inf", PRIMBENCH_ASSERT(INFINITY, -INFINITY, 1e9));
}

TEST(PrimbenchAssert, NumbersPrintWithAllTheirDigits) {
  EXPECT_FAILS_WITH("expected 1, actual 1.0000001, difference 1.1920928955078125e-07",
                    PRIMBENCH_ASSERT(std::nextafter(1.0F, 2.0F), 1.0F));
  EXPECT_FAILS_WITH("expected 0.3, actual 0.30000000000000004", PRIMBENCH_ASSERT(0.1 + 0.2, 0.3));
  EXPECT_FAILS_WITH("expected 0.1, actual 0.10000000149011612", PRIMBENCH_ASSERT(0.1F, 0.1));
}

TEST(PrimbenchAssert, AnyTwoSequences) {
  const short plain[] = {1, 2, 3};
  EXPECT_PASSES(PRIMBENCH_ASSERT(plain, std::list<double>{1, 2, 3}));
  EXPECT_PASSES(PRIMBENCH_ASSERT(std::forward_list<long>{1, 2, 3}, plain));
  EXPECT_PASSES(PRIMBENCH_ASSERT(vector<bool>{true, false}, std::array<int, 2>{1, 0}));
  EXPECT_PASSES(PRIMBENCH_ASSERT(vector<int>{}, {}));
  EXPECT_FAILS_WITH("index 2: expected 3.5, actual 3, difference 0.5, tolerance 0.25",
                    PRIMBENCH_ASSERT(plain, vector<float>{1.25F, 2, 3.5F}, 0.25));
}

TEST(PrimbenchAssert, ABraceListTakesTheElementType) {
  EXPECT_PASSES(PRIMBENCH_ASSERT(vector<char>{0, 1, 2}, {0, 1, 2}));
  EXPECT_PASSES(PRIMBENCH_ASSERT(vector<float>{0.1F, 2}, {0.1, 2}));
  EXPECT_PASSES(PRIMBENCH_ASSERT(vector<float>{1.000001F, 2}, {1.0F, 2.0F}, 1e-5));
}

TEST(PrimbenchAssert, SizesThatDifferAreBothPrinted) {
  EXPECT_FAILS_WITH("expected size 3, actual size 2\n  actual values: {4, 5}\n",
                    PRIMBENCH_ASSERT(vector<int>{4, 5}, {4, 5, 6}));
  EXPECT_FAILS_WITH("expected size 0, actual size 1", PRIMBENCH_ASSERT(vector<int>{4}, {}));
}

TEST(PrimbenchAssert, UpTo64ElementsArePrintedWhole) {
  EXPECT_FAILS_WITH(", 7, 7}\n", PRIMBENCH_ASSERT(vector<int>(64, 7), vector<int>(64, 8)));
  EXPECT_EXIT(PRIMBENCH_ASSERT(vector<int>(65, 7), vector<int>(65, 8)), testing::ExitedWithCode(1),
              testing::EndsWith("index 0: expected 8, actual 7\n"));
}

// The failure prints the list, and the same list, pasted as source, passes.
#define EXPECT_PASTEABLE(values, ...) \
  expect_pasteable(values, #__VA_ARGS__, [&] { PRIMBENCH_ASSERT(values, __VA_ARGS__); })

template <class Values>
void expect_pasteable(const Values& values, const std::string& list, const std::function<void()>& pasted) {
  EXPECT_FAILS_WITH("actual values: " + list + "\n", PRIMBENCH_ASSERT(values, {0, 0, 0}));
  EXPECT_PASSES(pasted());
}

TEST(PrimbenchAssert, ThePrintedListCanBePasted) {
  const vector<float> floats = {1.0F / 3, 0x1p25F, 0x1p-149F, -0.0F, std::nanf(""), -HUGE_VALF};
  const vector<double> doubles = {1.0 / 3, 1e100, 2, HUGE_VAL};
  const vector<long double> extended = {0.1L};
  const vector<std::int64_t> signed_ends = {Limits64::min(), Limits64::max()};
  const vector<std::uint64_t> unsigned_ends = {0, most_unsigned};
  const vector<bool> truths = {true, false};
  // NOLINTBEGIN(readability-uppercase-literal-suffix, modernize-use-bool-literals)
  EXPECT_PASTEABLE(floats, {0.33333334f, 33554432.0f, 1e-45f, -0.0f, NAN, -INFINITY});
  EXPECT_PASTEABLE(doubles, {0.3333333333333333, 1e+100, 2.0, INFINITY});
  EXPECT_PASTEABLE(extended, {0.1L});
  EXPECT_PASTEABLE(signed_ends, {INT64_MIN, 9223372036854775807});
  EXPECT_PASTEABLE(unsigned_ends, {0, 18446744073709551615u});
  EXPECT_PASTEABLE(truths, {true, false});
  // NOLINTEND(readability-uppercase-literal-suffix, modernize-use-bool-literals)
}

}  // namespace
