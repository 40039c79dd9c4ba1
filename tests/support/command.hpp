// Runs programs as a user does, in a folder of their own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace assay::test {

struct Outcome {
  int exit_code = 0;  // 128 + the signal, for a program that was killed
  std::string out;
  std::string err;
};

// A new, empty folder that goes away with the object.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path path(const std::string& name = "") const { return folder_ / name; }
  std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& contents) const;

  // No word passes through a shell. `environment` has entries such as "NO_COLOR=1".
  Outcome run(const std::vector<std::string>& command,
              const std::vector<std::string>& environment = {}) const;
  // Sends the signal once `file` exists in the folder.
  Outcome interrupt(const std::vector<std::string>& command, int signal, const std::string& file,
                    const std::vector<std::string>& environment = {}) const;

 private:
  std::filesystem::path folder_;
};

// A program in the same folder as the running one, so that tests work from a copy of that folder.
std::string sibling_program(const std::string& name);

}  // namespace assay::test
