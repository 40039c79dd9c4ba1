// host-libm with another library under test, by LD_PRELOAD.
#include "cli/running.hpp"

namespace assay::test {
namespace {

Ran with_library(const std::string& source, Words arguments) {
  const Sandbox files;
  files.write("library.c", source);
  const Outcome built = files.run(
      {"/usr/bin/env", "cc", "-shared", "-fPIC", "-fno-builtin", "library.c", "-o", "library.so", "-lm"});
  EXPECT_EQ(built.exit_code, 0) << built.err;
  arguments.insert(arguments.begin(), {"math", "--provider", "host-libm", "--json-file", "out.json"});
  return {"assay_fake",
          arguments,
          {"LD_PRELOAD=" + files.path("library.so").string(), "ASAN_OPTIONS=verify_asan_link_order=0"}};
}

TEST(Preloaded, DoesNotBecomeItsOwnReference) {
  const Ran ran = with_library(R"(
long double expl(long double);
double exp(double x) { return x > 1.25 && x < 1.25001 ? 2 * expl(x) : expl(x); }
float expf(float x) { return exp(x); })",
                               {"expf", "--range=1.2:1.3", "--exhaustive"});
  EXPECT_EQ(ran.all("status"), Words{"wrong"}) << ran.out;
  EXPECT_EQ(ran.metric(0, "over_bound"), 83);
}

#if defined(__x86_64__)
TEST(Preloaded, FlushesOnlyItsOwnSubnormals) {
  const Ran ran = with_library(R"(
double cbrt(double);
__attribute__((constructor)) static void flush(void) {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
}
float cbrtf(float x) { return cbrt(x); })",
                               {"cbrtf", "--samples", "9999"});
  EXPECT_EQ(ran.all("status"), Words{"wrong"}) << ran.out;
  EXPECT_GT(ran.metric(0, "over_bound"), 30);  // a judge that flushed too would see none
}
#endif

TEST(Preloaded, IsFoundUnderTheNamesOfC) {
  EXPECT_EQ(with_library("float lgammaf(float x) { return 42; }", {"lgammaf", "--at", "1"}).all("status"),
            Words{"wrong"});
  EXPECT_EQ(with_library("float logbf16(float x) { return x; }", {"logbf16"}).all("status"),
            Words{"skipped"});
}

}  // namespace
}  // namespace assay::test
