#include "cli/math/opencl_code.hpp"

#include <sstream>

#include "accuracy/catalog/types.hpp"
#include "accuracy/providers/opencl/devices.hpp"
#include "accuracy/providers/opencl/sweep.hpp"
#include "base/errors.hpp"
#include "base/streams.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "gpu/device.hpp"

namespace assay::cli {

Params opencl_settings(const accuracy::user::Code& code, bool has_y, const accuracy::Settings& settings,
                       Record& subject) {
  namespace opencl = accuracy::opencl;
  constexpr std::size_t most_message_bytes = 4000;
  const Element type = accuracy::type_named(subject.param("type"));
  const Element result_type = accuracy::result_type_of(accuracy::Candidate::of_user(type, false), settings);
  const opencl::Program program = opencl::program_for(code, type, result_type, has_y);
  try {
    // The first letter of the answer says whether it compiles, and the rest is the compiler's.
    const std::string answer = opencl::ask_apart([&] {
      const opencl::Device device = opencl::device_for(subject.param("provider"), opencl::list_devices());
      for (const Element needed : {type, result_type}) opencl::support_for(device, needed);
      try {
        return "y" + opencl::open_queue(device)->build(program.source, program.options);
      } catch (const opencl::BuildFailure& failure) {
        return std::string("n") + failure.what();
      }
    });
    std::istringstream lines(answer.substr(1, most_message_bytes));
    for (std::string line; std::getline(lines, line);) {
      // NVIDIA's compiler gives this warning for every kernel.
      if (line.find("overriding noinline attribute") == std::string::npos) tell(line);
    }
    if (answer.front() == 'n') throw UsageError(in_quotes(code.name()) + " does not compile as OpenCL C");
  } catch (const gpu::Unavailable& reason) {
    subject.status = Status::skipped;
    subject.message = reason.what();
  }
  return opencl::settings_for(program, settings);
}

}  // namespace assay::cli
