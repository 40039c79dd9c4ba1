#include "support/command.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace assay::test {
namespace {

constexpr unsigned longest_seconds = 240;

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

pid_t start(const Sandbox& sandbox, const Sandbox& streams, std::vector<std::string> command,
            const std::vector<std::string>& environment) {
  command.insert(command.begin(), environment.begin(), environment.end());
  command.insert(command.begin(), {"env", "-u", "COLUMNS", "TMPDIR=" + streams.path().string()});
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (auto& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::string folder = sandbox.path();
  const std::string out = streams.path("out");
  const std::string err = streams.path("err");

  const pid_t pid = ::fork();
  if (pid == -1) throw std::runtime_error("cannot fork");
  if (pid != 0) return pid;
  ::alarm(longest_seconds);
  const int out_file = ::creat(out.c_str(), 0600);
  const int err_file = ::creat(err.c_str(), 0600);
  if (out_file == -1 || err_file == -1) ::_exit(127);
  ::dup2(out_file, STDOUT_FILENO);
  ::dup2(err_file, STDERR_FILENO);
  if (::chdir(folder.c_str()) == 0) ::execvp(argv.front(), argv.data());
  ::_exit(127);
}

Outcome finish(pid_t pid, const Sandbox& streams) {
  int status = 0;
  ::waitpid(pid, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
          streams.read("err")};
}

}  // namespace

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "assay-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Sandbox::read(const std::string& name) const { return contents_of(path(name)); }

void Sandbox::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
}

Outcome Sandbox::run(const std::vector<std::string>& command,
                     const std::vector<std::string>& environment) const {
  const Sandbox streams;
  return finish(start(*this, streams, command, environment), streams);
}

Outcome Sandbox::interrupt(const std::vector<std::string>& command, int signal, const std::string& file,
                           const std::vector<std::string>& environment) const {
  const Sandbox streams;
  const pid_t pid = start(*this, streams, command, environment);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!std::filesystem::exists(path(file)) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  ::kill(pid, signal);
  return finish(pid, streams);
}

std::string sibling_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace assay::test
