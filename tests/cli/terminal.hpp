// Runs a program on a terminal of its own.
#pragma once

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

namespace assay::test {

struct Session {
  std::string screen;  // every byte that was sent to it
  int exit_code = 0;
  bool modes_are_restored = false;
  bool processes_are_left = false;
};

// The terminal sends `answer` once it has been sent `prompt`.
struct Cue {
  std::string prompt;
  std::string answer;
};

// `command` is for env, so it may start with assignments.
inline Session on_terminal(std::vector<std::string> command, std::vector<Cue> cues,
                           unsigned short columns = 100) {
  command.insert(command.begin(), {"env", "-i", "TERM=xterm"});
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (auto& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const winsize size{24, columns, 0, 0};
  int terminal = -1;
  const pid_t pid = ::forkpty(&terminal, nullptr, nullptr, &size);
  if (pid == -1) throw std::runtime_error("cannot open a terminal");
  if (pid == 0) {
    ::alarm(120);
    ::execvp(argv.front(), argv.data());
    ::_exit(127);
  }

  Session session;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = ::read(terminal, bytes.data(), bytes.size())) > 0;) {
    session.screen.append(bytes.data(), count);
    if (cues.empty() || session.screen.find(cues.front().prompt) == std::string::npos) continue;
    if (::write(terminal, cues.front().answer.data(), cues.front().answer.size()) == -1) break;
    cues.erase(cues.begin());
  }
  int status = 0;
  ::waitpid(pid, &status, 0);
  session.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  termios modes{};
  session.modes_are_restored =
      ::tcgetattr(terminal, &modes) == 0 && (modes.c_lflag & ECHO) != 0 && (modes.c_lflag & ICANON) != 0;
  session.processes_are_left = ::kill(-pid, 0) == 0;
  ::close(terminal);
  return session;
}

}  // namespace assay::test
