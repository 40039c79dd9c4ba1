// Work that may fail, crash or hang, done in another process.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay::os {

// One end of a socket or a pipe. It does not own the descriptor.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  // If the peer has gone, that shows at the next read.
  void send(const std::string& line) const;
  // Appends whatever arrives in that time. Throws Interrupted if it had to wait and a signal has come.
  void read_into(std::string& bytes, int poll_ms = 50);
  // Returns the next line, if all of it is here after one such read.
  std::optional<std::string> receive(int poll_ms = 50);
  bool closed() const { return closed_; }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::string unread_;
  bool closed_ = false;
};

struct ProcessResult {
  int exit_code = -1;   // -1 if the process did not exit by itself
  std::string trouble;  // why not: "was killed by signal 11 (Segmentation fault)", "did not finish in 60 s"
  std::string output;   // its standard output and error; over 1 MiB, the middle is left out
};

// A forked copy of this process, which dies when this one does.
class Child {
 public:
  enum class Role : bool {
    worker,   // exchanges lines with us, and leaves SIGINT and SIGTERM to us
    command,  // prints into the channel, and has a process group so that its own children end with it
  };

  // The child exits with what `work` returns, and runs no destructors. A std::exception or an interrupt ends
  // it too, but any other exception leaves this constructor in the child.
  Child(Role role, const std::function<int(Channel&)>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  Channel& channel() { return channel_; }
  // The channel can outlive the child, if that has forked.
  bool has_exited() const;
  // Closes the channel, waits this long for the child to exit, and then kills it.
  const ProcessResult& stop(double grace_seconds);
  // Sends a last line, waits for the child, and exits with the child's code without running destructors.
  [[noreturn]] void hand_over(const std::string& line);

 private:
  Role role_;
  int pid_ = 0;
  Channel channel_{-1};
  ProcessResult result_;
};

// Runs `work` in a copy of this process, which must not have used a GPU. Throws Interrupted.
ProcessResult run_forked(const std::function<int()>& work, int timeout_seconds);
// Runs a program, which is looked for on PATH. No word passes through a shell. It gets this process's
// environment, with these variables added.
ProcessResult run_command(std::vector<std::string> words, int timeout_seconds,
                          const std::map<std::string, std::string>& variables = {});

// Replaces a worker with a new start of this program, whose standard output goes to standard error.
[[noreturn]] void exec_self(const Channel& parent, const std::string& argument);
// Returns the channel in a program that `exec_self` has started.
Channel channel_to_parent();

// Returns whether a debugger or another tracer is attached to this process.
bool is_traced();
// Returns whether a forked copy would work. It would have none of our other threads, and no use of a GPU
// driver that we have started.
bool can_fork();

// Opens /dev/null as each standard stream that is closed. Otherwise a file or a channel would get its number,
// and with it whatever is printed.
void fill_closed_streams();

}  // namespace assay::os
