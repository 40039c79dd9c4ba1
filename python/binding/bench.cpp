// Timing a Python callable as one case of the C++ harness.
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <array>
#include <atomic>
#include <vector>

#include "binding.hpp"
#include "gpu/platform.hpp"
#include "harness/case_run.hpp"
#include "harness/option_words.hpp"
#include "result/exit_code.hpp"
#include "result/text.hpp"

namespace assay::python {
namespace {

using Output = nb::ndarray<nb::any_contig>;

// nanobind's own count leaves out the lanes, which a packed type such as two FP4 in a byte has.
std::size_t bytes_of(const Output& output) {
  return (output.size() * output.dtype().bits * output.dtype().lanes + 7) / 8;
}

Stream stream_at(std::uintptr_t handle) {
  return reinterpret_cast<Stream>(handle);  // NOLINT(performance-no-int-to-ptr): Python has it as a number
}

Options options_of(nb::handle job) {
  Options options;
  options.device = field<std::optional<int>>(job, "device");
  options.stream = stream_at(field<std::uintptr_t>(job, "stream"));
  options.timer = harness::parse_timer(field<std::string>(job, "timer"));
  options.cache = harness::parse_cache(field<std::string>(job, "cache"));
  options.trials = field<std::size_t>(job, "trials");
  options.precision = field<double>(job, "precision");
  options.max_seconds = field<double>(job, "max_seconds");
  return options;
}

std::vector<Output> outputs_of(nb::handle job) {
  std::vector<Output> outputs;
  for (const nb::handle array : job.attr("outputs")) {
    if (!nb::try_cast(array, outputs.emplace_back(), false))
      throw UsageError(formatted("outputs[{}] is not contiguous and writable", outputs.size() - 1));
  }
  return outputs;
}

// Python's _bench.Job, read while the GIL is held.
class Job {
 public:
  explicit Job(nb::handle job)
      : subject_(parse_record(field<std::string>(job, "subject"))),
        options_(options_of(job)),
        outputs_(outputs_of(job)),
        call_(job.attr("call")),
        reset_(job.attr("reset")),
        complaint_(job.attr("complaint")),
        file_(field<std::string>(job, "file")),
        line_(field<int>(job, "line")),
        bytes_(field<double>(job, "bytes")),
        flops_(field<double>(job, "flops")),
        items_(field<double>(job, "items")),
        warm_up_seconds_(field<double>(job, "warm_up_seconds")) {}

  Record run() {
    return callbacks_.run_engine([this] {
      // The device is opened anew each time, so that no memory is kept and the current device is restored.
      // Only the clock is remembered, or a card that stays below its rated one would be waited for each time.
      static std::array<std::atomic<double>, 64> warm_clocks{};
      std::unique_ptr<gpu::Device> device = gpu::open_device(options_.device, options_.stream);
      auto& warm_clock = warm_clocks.at(device->info().index % warm_clocks.size());
      measure::Session session(std::move(device), warm_clock);
      Record record =
          harness::run_case(session, subject_, [&](Case& c) { benchmark(c, session.device()); }, options_);
      warm_clock = session.warm_clock_mhz();
      return record;
    });
  }

 private:
  void invoke(const nb::object& callable) {
    callbacks_.run_python([&] { callable(); });
  }

  void benchmark(Case& c, gpu::Device& device) {
    c.bytes(bytes_);
    c.flops(flops_);
    c.items(items_);
    for (const auto& output : outputs_) c.poison(output.data(), bytes_of(output));
    if (!reset_.is_none()) c.reset([this] { invoke(reset_); });
    if (!complaint_.is_none()) {
      c.check(
          [this] { return callbacks_.run_python([this] { return nb::cast<std::string>(complaint_()); }); },
          {file_.c_str(), line_});
    }
    if (warm_up_seconds_ > 0) warm_up(device);
    c.measure([this] { invoke(call_); });
  }

  void warm_up(gpu::Device& device) {
    const auto reset_and_call = [&] {
      if (!reset_.is_none()) {
        invoke(reset_);
        device.synchronize();  // it may use another stream
      }
      invoke(call_);
      device.synchronize();
    };
    reset_and_call();  // compiling does not count
    for (const double start = device.seconds(); device.seconds() - start < warm_up_seconds_;)
      reset_and_call();
  }

  Callbacks callbacks_;
  Record subject_;
  Options options_;
  std::vector<Output> outputs_;
  nb::object call_;
  nb::object reset_;
  nb::object complaint_;
  std::string file_;
  int line_;
  double bytes_;
  double flops_;
  double items_;
  double warm_up_seconds_;
};

}  // namespace

void define_bench(nb::module_& module) {
  module.def("bench", [](nb::handle job) { return to_json(Job(job).run()); });
}

}  // namespace assay::python
