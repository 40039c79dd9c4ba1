#include "cli/launcher.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "os/host.hpp"
#include "os/places.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::cli {
namespace {

// A launcher counts as present if its rank, size and local rank are set.
struct Launcher {
  const char* name;
  const char* rank;
  const char* size;
  const char* local_rank;
  std::array<const char*, 2> job;  // together they tell one launch from another
};

// The innermost comes first, since srun may start the others and its variables then describe them, not us. A
// batch script or salloc's shell has SLURM_PROCID and SLURM_NTASKS too, but no step.
constexpr std::array<Launcher, 5> launchers = {{
    {"torchrun", "RANK", "WORLD_SIZE", "LOCAL_RANK", {"TORCHELASTIC_RUN_ID"}},
    {"Open MPI",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     {"PMIX_NAMESPACE"}},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"MPICH", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
}};

int number_in(const char* name, int least, int most) {
  const std::string text = os::environment(name);
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
    throw UsageError(
        formatted("the launcher's {} is '{}', not a number from {} to {}", name, text, least, most));
  return number;
}

std::string job_of(const Launcher& launcher) {
  std::vector<std::string> parts;
  for (const char* name : launcher.job) {
    if (name != nullptr && !os::environment(name).empty()) parts.emplace_back(os::environment(name));
  }
  return joined(parts, ".");
}

// `srun --pty bash`, or the step in which salloc may put its shell.
bool is_slurm_shell() {
  constexpr unsigned long long first_special_step = 0xFFFFFFF0;
  return !os::environment("SLURM_PTY_PORT").empty() ||
         std::strtoull(os::environment("SLURM_STEP_ID").c_str(), nullptr, 10) >= first_special_step;
}

}  // namespace

std::optional<Rank> launcher_rank() {
  for (const auto& launcher : launchers) {
    if (os::environment(launcher.rank).empty() || os::environment(launcher.size).empty() ||
        os::environment(launcher.local_rank).empty() || (&launcher == &launchers.back() && is_slurm_shell()))
      continue;
    const int size = number_in(launcher.size, 1, Rank::most);
    return Rank{number_in(launcher.rank, 0, size - 1), size, number_in(launcher.local_rank, 0, size - 1),
                launcher.name, job_of(launcher)};
  }
  return std::nullopt;
}

std::string path_for_rank(const std::string& path, const std::optional<Rank>& rank) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  fs::path name(path);
  if (!rank || rank->size == 1 || !name.has_filename() || os::names_standard_stream(path) ||
      (fs::exists(name, unknown) && !fs::is_regular_file(name, unknown)))
    return path;
  return name.replace_filename(formatted("{}.rank{:0{}}{}", name.stem().string(), rank->rank,
                                         std::to_string(rank->size - 1).size(), name.extension().string()));
}

}  // namespace assay::cli
