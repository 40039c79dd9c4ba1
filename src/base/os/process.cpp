#include "base/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "base/os/descriptor.hpp"
#include "base/os/host.hpp"
#include "base/os/signals.hpp"

namespace assay::os {
namespace {

// Otherwise a child would print our buffered output again, or two processes would print out of order.
void flush_output() {
  std::cout.flush();
  std::fflush(nullptr);
}

void set_up_child(Child::Role role, pid_t parent, int descriptor) {
  checked(::prctl(PR_SET_PDEATHSIG, SIGKILL));
  if (::getppid() != parent) ::_exit(EXIT_FAILURE);  // it died before that call
  if (role == Child::Role::worker) {
    // Unlike SIG_IGN, a handler is not inherited by the programs that a benchmark starts.
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) {});
    return;
  }
  checked(::setpgid(0, 0));
  checked(::dup2(Descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) checked(::dup2(descriptor, stream));
}

// Returns the wait status, or nothing if the process is still running after this long.
std::optional<int> wait_for(int pid, double seconds) {
  const double deadline = steady_seconds() + seconds;
  do {
    int status = 0;
    if (::waitpid(pid, &status, WNOHANG) != 0) return status;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  } while (steady_seconds() < deadline);
  return std::nullopt;
}

[[noreturn]] void exec(const std::string& program, std::vector<std::string> words) {
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });
  ::execvp(program.c_str(), argv.data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + words.front());
}

long own_status(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.rfind(key, 0) == 0) return std::stol(line.substr(key.size()));
  }
  return 0;
}

}  // namespace

void Channel::send(const std::string& line) const {
  flush_output();
  const std::string bytes = line + '\n';
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent == -1 && (errno == EPIPE || errno == ECONNRESET)) return;
    if (sent == -1 && errno == EINTR) continue;
    rest.remove_prefix(checked(sent));
  }
}

void Channel::read_into(std::string& bytes, int poll_ms) {
  pollfd wanted{descriptor_, POLLIN, 0};
  const int ready = ::poll(&wanted, 1, poll_ms);
  if ((ready == -1 && errno == EINTR) || checked(ready) == 0) {
    throw_if_interrupted();
    return;
  }
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  closed_ = count == 0 || (count == -1 && errno == ECONNRESET);
  if (closed_ || (count == -1 && (errno == EAGAIN || errno == EINTR))) return;
  bytes.append(buffer.data(), checked(count));
}

std::optional<std::string> Channel::receive(int poll_ms) {
  if (unread_.find('\n') == std::string::npos) read_into(unread_, poll_ms);
  const std::size_t end = unread_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

Child::Child(Role role, const std::function<int(Channel&)>& work) : role_(role) {
  std::array<int, 2> ends{};
  // A command gets a pipe, because it could not open a socket as /dev/stderr.
  checked(role == Role::worker ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                               : ::pipe2(ends.data(), O_CLOEXEC));
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t parent = ::getpid();
  flush_output();
  pid_ = checked(::fork());
  if (pid_ != 0) {
    if (role == Role::command) ::setpgid(pid_, pid_);  // in case the child has not yet run
    channel_ = Channel(ours.release());
    return;
  }
  try {
    ours.close();
    set_up_child(role, parent, theirs.get());
    Channel to_parent(theirs.get());
    ::_exit(work(to_parent));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    ::_exit(EXIT_FAILURE);
  } catch (const Interrupted&) {
    ::_exit(EXIT_FAILURE);
  }
}

Child::~Child() {
  stop(0);
  ::close(channel_.descriptor());
}

const ProcessResult& Child::stop(double grace_seconds) {
  const int pid = std::exchange(pid_, 0);
  if (pid == 0) return result_;  // to `kill`, process 0 is our whole group
  if (role_ == Role::worker) ::shutdown(channel_.descriptor(), SHUT_RDWR);
  if (role_ == Role::command && !channel_.closed()) ::kill(-pid, SIGKILL);
  auto status = wait_for(pid, grace_seconds);
  if (!status) {
    ::kill(pid, SIGKILL);
    constexpr double driver_teardown_seconds = 10;  // a hung driver can hold a process for ever
    status = wait_for(pid, driver_teardown_seconds);
  }
  if (!status) {
    result_.trouble = "is stuck in the driver";
  } else if (WIFEXITED(*status)) {
    result_.exit_code = WEXITSTATUS(*status);
  } else {
    const int signal = WTERMSIG(*status);
    result_.trouble = "was killed by signal " + std::to_string(signal) + " (" + ::strsignal(signal) + ")";
  }
  return result_;
}

bool Child::has_exited() const {
  siginfo_t info{};
  return ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

void Child::hand_over(const std::string& line) {
  static int child = 0;
  child = pid_;
  struct sigaction forward{};
  forward.sa_flags = SA_SIGINFO;
  // A terminal's signal has reached the child already.
  forward.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    if (info->si_code != SI_KERNEL) ::kill(child, signal);
  };
  for (const int signal : {SIGINT, SIGTERM}) checked(::sigaction(signal, &forward, nullptr));
  std::signal(SIGCHLD, SIG_DFL);
  channel_.send(line);
  int status = 0;
  while (::waitpid(pid_, &status, 0) == -1) {
    if (errno != EINTR) throw_errno();
  }
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

ProcessResult run_forked(const std::function<int()>& work, int timeout_seconds) {
  // A compiler's first error is at the start of its output, and a program's last words are at the end.
  constexpr std::size_t kept_bytes = std::size_t{1} << 19U;
  Child child(Child::Role::command, [&](Channel& /*parent*/) { return work(); });
  std::string output;
  for (RunningTime time; !child.channel().closed();) {
    throw_if_interrupted();
    if (time.seconds() >= timeout_seconds)
      return {-1, "did not finish in " + std::to_string(timeout_seconds) + " s", output};
    const bool has_exited = child.has_exited();
    const std::size_t size = output.size();
    child.channel().read_into(output);
    if (has_exited && output.size() == size) break;  // a process that it left behind holds the pipe
    if (output.size() > 2 * kept_bytes) output.erase(kept_bytes, output.size() - 2 * kept_bytes);
  }
  const ProcessResult& result = child.stop(timeout_seconds);
  return {result.exit_code, result.trouble, output};
}

ProcessResult run_command(std::vector<std::string> words, int timeout_seconds,
                          const std::map<std::string, std::string>& variables) {
  const auto start = [&]() -> int {
    for (const auto& [name, value] : variables) checked(::setenv(name.c_str(), value.c_str(), 1));
    exec(words.front(), words);
  };
  return run_forked(start, timeout_seconds);
}

void exec_self(const Channel& parent, const std::string& argument) {
  checked(::dup2(parent.descriptor(), STDIN_FILENO));
  checked(::dup2(STDERR_FILENO, STDOUT_FILENO));
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  // The link still leads to this program after a rebuild has replaced its file.
  exec("/proc/self/exe", {program_invocation_name, argument});
}

Channel channel_to_parent() {
  checked(::prctl(PR_SET_NAME, program_invocation_short_name));  // or ps would call it "exe"
  return Channel(STDIN_FILENO);
}

bool is_traced() { return own_status("TracerPid:") != 0; }

bool can_fork() {
  std::error_code unknown;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unknown)) {
    const std::filesystem::path file = std::filesystem::read_symlink(entry, unknown);
    if (file == "/dev/nvidiactl" || file == "/dev/kfd") return false;
  }
  return own_status("Threads:") == 1;
}

void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) == -1) checked(::open("/dev/null", O_RDWR));
  }
}

}  // namespace assay::os
