#include <fcntl.h>
#include <sys/ioctl.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "base/os/files.hpp"
#include "base/os/host.hpp"
#include "base/os/library.hpp"
#include "base/os/process.hpp"
#include "base/os/signals.hpp"
#include "base/os/terminal.hpp"
#include "base/os/text_file.hpp"
#include "record/expectations.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

Outcome order_child(const std::string& order) {
  return Sandbox().run({sibling_program("child_program"), order});
}

TEST(Child, ExchangesLinesIgnoresInterruptsAndKeepsOffStandardOutput) {
  const Outcome outcome = order_child("echo");
  EXPECT_HAS(outcome.out, "4 bytes; 1000000 bytes; closed; exited with code 7");
  EXPECT_EQ(outcome.err, "chatter\n");
}

TEST(Child, ThatDiesClosesTheChannel) {
  EXPECT_HAS(order_child("crash").out, "closed; was killed by signal 9");
}
TEST(Child, ThatHangsIsKilled) { EXPECT_HAS(order_child("hang").out, "silent; was killed by signal 9"); }
TEST(Child, StoppedAgainSaysTheSame) {
  EXPECT_EQ(count_of(order_child("echo").out, "exited with code 7"), 2U);
}

TEST(Command, GivesItsOutputAndExitCode) {
  const os::ProcessResult result =
      os::run_command({"sh", "-c", "echo out; printf err >/dev/stderr; exit 3"}, 60);
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_EQ(result.output, "out\nerr");
  EXPECT_HAS(os::run_command({"assay-absent"}, 60).output, "cannot start assay-absent: No such file");
}

TEST(Command, KeepsBothEndsOfALongOutput) {
  const std::string output = os::run_command({"sh", "-c", "echo first; seq 1000000; echo last"}, 60).output;
  EXPECT_EQ(output.size(), 1U << 20U);
  EXPECT_EQ(output.substr(0, 6) + output.substr(output.size() - 5), "first\nlast\n");
}

TEST(Command, ThatNeverStopsPrintingIsTimedOut) {
  const os::ProcessResult result = os::run_command({"yes"}, 1);
  EXPECT_EQ(result.trouble, "did not finish in 1 s");
  EXPECT_EQ(result.output.size(), 1U << 20U);
}

std::optional<std::string> text_of(const std::string& bytes, std::size_t most_bytes = 100) {
  const Sandbox sandbox;
  sandbox.write("file", bytes);
  return os::read_text_file(sandbox.path("file"), most_bytes);
}

TEST(TextFile, IsTheSameInEachEncodingAndWithAnyLineEnds) {
  using namespace std::string_literals;
  for (const std::string& bytes :
       {"µ\n😀\n"s, "\xEF\xBB\xBFµ\r\n😀\r"s, "\xFF\xFE\xB5\0\r\0\n\0\x3D\xD8\0\xDE\n\0"s,
        "\xFE\xFF\0\xB5\0\n\xD8\x3D\xDE\0\0\r"s})
    EXPECT_EQ(text_of(bytes), "µ\n😀\n");
  EXPECT_EQ(text_of("\xFF\xFE"), "");
}

TEST(TextFile, RefusesWhatIsNotTextOrIsTooLarge) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"a\0b\0"s, "\xFF\xFEx"s, "\xFF\xFE\x3D\xD8x\0"s})
    EXPECT_HAS(thrown_by([&] { text_of(bytes); }), "not UTF-8 or UTF-16 text");
  EXPECT_EQ(text_of("abc", 3), "abc");
  EXPECT_EQ(text_of("abcd", 3), std::nullopt);
  EXPECT_EQ(os::read_text_file("/dev/zero", 3), std::nullopt);
}

TEST(TextFile, IsStillReadAfterAnInterrupt) {
  const os::InterruptScope scope(os::InterruptScope::SecondSignal::is_noted);
  std::raise(SIGTERM);
  EXPECT_EQ(text_of("abc"), "abc");
}

TEST(Interrupts, AreNotedInsideAScopeAndForgottenAfterIt) {
  {
    const os::InterruptScope scope(os::InterruptScope::SecondSignal::is_noted);
    EXPECT_NO_THROW(os::throw_if_interrupted());
    std::raise(SIGTERM);
    std::raise(SIGTERM);
    EXPECT_THROW(os::throw_if_interrupted(), os::Interrupted);
  }
  EXPECT_NO_THROW(os::throw_if_interrupted());
}

TEST(InterruptsDeathTest, SecondCanEndAStuckProcess) {
  EXPECT_EXIT(
      {
        const os::InterruptScope scope(os::InterruptScope::SecondSignal::ends_process);
        std::raise(SIGTERM);
        std::fputs("survived one", stderr);
        std::raise(SIGTERM);
      },
      ::testing::KilledBySignal(SIGTERM), "survived one");
}

class Terminal : public ::testing::Test {
 protected:
  void SetUp() override {
    ::setenv("TERM", "xterm", 1);
    ::unsetenv("NO_COLOR");
    ::unsetenv("COLUMNS");
    ASSERT_NE(terminal, nullptr);
    const winsize size{24, 93, 0, 0};
    ASSERT_EQ(::ioctl(::fileno(terminal.get()), TIOCSWINSZ, &size), 0);
  }

  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  File terminal{::fdopen(::posix_openpt(O_RDWR | O_NOCTTY), "w"), std::fclose};
  File file{std::tmpfile(), std::fclose};
};

TEST_F(Terminal, HasColourAndAWidthAndAFileHasNeither) {
  EXPECT_TRUE(os::terminal_of(terminal.get()).colour);
  EXPECT_EQ(os::terminal_of(terminal.get()).width, 93U);
  EXPECT_FALSE(os::terminal_of(file.get()).colour);
  EXPECT_FALSE(os::terminal_of(file.get()).width);
}

TEST_F(Terminal, HonoursNoColor) {
  ::setenv("NO_COLOR", "1", 1);
  EXPECT_FALSE(os::terminal_of(terminal.get()).colour);
  EXPECT_TRUE(os::terminal_of(terminal.get()).interactive);
}

TEST_F(Terminal, ThatIsDumbIsNotDrawnOn) {
  ::setenv("TERM", "dumb", 1);
  EXPECT_FALSE(os::terminal_of(terminal.get()).interactive);
}

TEST_F(Terminal, TakesItsWidthFromColumnsIfThatIsOne) {
  ::setenv("COLUMNS", "50", 1);
  EXPECT_EQ(os::terminal_of(file.get()).width, 50U);
  ::setenv("COLUMNS", "-1", 1);
  EXPECT_EQ(os::terminal_of(terminal.get()).width, 93U);
}

TEST(Files, AreTheSameThroughLinksAndDots) {
  const Sandbox sandbox;
  std::filesystem::create_symlink("a", sandbox.path("link"));
  EXPECT_TRUE(os::same_file(sandbox.path("link"), sandbox.path("./a")));
  EXPECT_FALSE(os::same_file(sandbox.path("a"), sandbox.path("b")));
  EXPECT_FALSE(os::same_file("/dev/null", "/dev/null"));
}

TEST(Library, IsTheFirstThatLoadsAndLacksWhatItLacks) {
  EXPECT_FALSE(os::Library::open({"libassay-absent.so"}));
  const auto library =
      os::Library::open({"libassay-absent.so", "libm.so.6"}).value_or(os::Library::process());
  auto* const root = library.find<double(double)>("sqrt");
  ASSERT_NE(root, nullptr);
  EXPECT_EQ(root(9), 3);
  EXPECT_HAS(os::file_of(reinterpret_cast<const void*>(root)), "libm.so");
  EXPECT_EQ(library.find<void()>("no_such_function"), nullptr);
}

TEST(Host, DemanglesOnlyWhatIsMangled) {
  EXPECT_EQ(os::demangle("_Z5scalePfi"), "scale(float*, int)");
  EXPECT_EQ(os::demangle("plain_name"), "plain_name");
}

}  // namespace
}  // namespace assay::test
