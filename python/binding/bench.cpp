// Timing Python callables as one case of the C++ harness.
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "binding.hpp"
#include "gpu/peaks.hpp"
#include "gpu/platform.hpp"
#include "harness/case_run.hpp"
#include "harness/flags.hpp"
#include "user_call.hpp"

namespace assay::python {
namespace {

using Output = nb::ndarray<nb::any_contig>;

// nanobind's own count leaves out the lanes, which a packed type such as two FP4 in a byte has.
std::size_t bytes_of(const Output& output) {
  return (output.size() * output.dtype().bits * output.dtype().lanes + 7) / 8;
}

// The address and size of the memory from an array's first element to its last, the size of an element,
// whether that is an integer, and how many there are.
nb::tuple span_of(const nb::ndarray<nb::ro>& array) {
  const std::int64_t width = (array.dtype().bits * array.dtype().lanes + 7) / 8;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const std::int64_t reach = (static_cast<std::int64_t>(array.shape(axis)) - 1) * array.stride(axis);
    (reach < 0 ? lowest : highest) += reach;
  }
  const auto code = static_cast<nb::dlpack::dtype_code>(array.dtype().code);
  const bool is_integer = code == nb::dlpack::dtype_code::Int || code == nb::dlpack::dtype_code::UInt ||
                          code == nb::dlpack::dtype_code::Bool;
  return nb::make_tuple(reinterpret_cast<std::intptr_t>(array.data()) + lowest * width,
                        array.size() == 0 ? 0 : (highest - lowest + 1) * width, width, is_integer,
                        array.size());
}

Options options_of(nb::handle job) {
  Options options;
  options.device = field<std::optional<int>>(job, "device");
  options.stream = pointer_at<Stream>(field<std::uintptr_t>(job, "stream"));
  options.timer = harness::parse_timer(field<std::string>(job, "timer"));
  options.cache = harness::parse_cache(field<std::string>(job, "cache"));
  options.trials = field<std::size_t>(job, "trials");
  options.precision = field<double>(job, "precision");
  options.max_seconds = field<double>(job, "max_seconds");
  options.sustained_seconds = field<double>(job, "sustained");
  options.explain = field<bool>(job, "explain");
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

// Python's _workload.Workload, read while the GIL is held.
struct Callable {
  Callable(nb::handle given, Callbacks& callbacks)
      : workload(nb::borrow(given)),
        user_call(user_call_of(workload, callbacks)),
        has_check(field<bool>(given, "has_check")),
        reports_the_mean(field<bool>(given, "reports_the_mean")),
        call(given.attr("call")) {}

  nb::object workload;
  measure::UserCall user_call;
  bool has_check;
  bool reports_the_mean;
  nb::object call;
};

// Python's _bench.Job, read while the GIL is held. Each way to run it returns records as JSON.
class Job {
 public:
  Job(nb::handle job, nb::handle workloads)
      : subject_(parse_record(field<std::string>(job, "subject"))),
        options_(options_of(job)),
        outputs_(outputs_of(job)),
        reset_(job.attr("reset")),
        file_(field<std::string>(job, "file")),
        line_(field<int>(job, "line")),
        bytes_(field<double>(job, "bytes")),
        flops_(field<double>(job, "flops")),
        math_(field<std::optional<std::string>>(job, "math")),
        items_(field<double>(job, "items")),
        drift_(field<std::optional<double>>(job, "drift")),
        warm_up_seconds_(field<double>(job, "warm_up_seconds")) {
    for (const nb::handle workload : workloads) callables_.emplace_back(workload, callbacks_);
  }

  std::string run_alone() {
    const auto work = [this](measure::Session& session) {
      const Callable& only = callables_.front();
      measure::UserArrays arrays(session.device(), only.user_call);
      const auto benchmark = [&](Case& c) {
        declare(c, only);
        c.measure([&] { invoke(only.call); });
      };
      const harness::Observer observer = observer_for(only, arrays, session.device());
      return std::vector{harness::run_case(session, subject_, benchmark, options_, observer)};
    };
    return on_device(work).front();
  }

  std::vector<std::string> run_variants(const std::vector<std::string>& names) {
    return on_device([&](measure::Session& session) {
      std::deque<measure::UserArrays> arrays;
      std::vector<harness::Variant> variants;
      for (std::size_t i = 0; i < names.size(); ++i) {
        const Callable& callable = callables_.at(i);
        const auto benchmark = [this, &callable, &name = names[i]](Case& c) {
          declare(c, callable);
          c.variant(name, [&] { invoke(callable.call); });
        };
        measure::UserArrays& own = arrays.emplace_back(session.device(), callable.user_call);
        variants.push_back({names[i], benchmark, observer_for(callable, own, session.device())});
      }
      return harness::run_variants(session, subject_, variants, options_);
    });
  }

  // Tunes among callables that are known to be right. The last record names the best by its `place`.
  std::vector<std::string> run_tuning() {
    return on_device([this](measure::Session& session) {
      const auto benchmark = [this](Case& c) {
        for (std::size_t i = 0; i < callables_.size(); ++i)
          c.sweep({{"place", i}}, [&] { invoke(callables_[i].call); });
      };
      std::vector<Record> records;
      harness::Observer observer;
      observer.on_record = [&](const Record& point) { records.push_back(point); };
      observer.seconds_timing_a_point = 0.002;  // enough to find the leaders
      const Record summary = harness::run_case(session, subject_, benchmark, options_, observer);
      records.push_back(summary);
      return records;
    });
  }

 private:
  std::vector<std::string> on_device(const std::function<std::vector<Record>(measure::Session&)>& work) {
    std::vector<std::string> texts;
    callbacks_.run_engine([&] {
      // The device is opened anew each time, so that no memory is kept and the current device is restored.
      // Only the clock is remembered, or a card that stays below its rated one would be waited for each time.
      static std::array<std::atomic<double>, 64> warm_clocks{};
      std::unique_ptr<gpu::Device> device = gpu::open_device(options_.device, options_.stream);
      auto& warm_clock = warm_clocks.at(device->info().index % warm_clocks.size());
      device->memory().borrow = [this](std::size_t bytes) {
        return pointer_at<void*>(callbacks_.run_python(
            [&] { return nb::cast<std::uintptr_t>(callables_.front().workload.attr("borrow")(bytes)); }));
      };
      device->pause_threads = [] { return std::make_shared<nb::gil_scoped_acquire>(); };
      measure::Session session(std::move(device), warm_clock);
      const std::vector<Record> records = work(session);
      warm_clock = session.warm_clock_mhz();
      for (const Record& record : records) texts.push_back(to_json(record));
      return records.back();
    });
    return texts;
  }

  harness::Observer observer_for(const Callable& callable, measure::UserArrays& arrays, gpu::Device& device) {
    harness::Observer observer;
    if (callable.has_check || callable.user_call.declares_inputs) observer.user_arrays = &arrays;
    observer.reports_the_mean = callable.reports_the_mean;
    observer.before_timing = [this, &callable, &device] { warm_up(device, callable); };
    return observer;
  }

  void invoke(const nb::object& callable) {
    callbacks_.run_python([&] { callable(); });
  }

  void declare(Case& c, const Callable& callable) {
    c.bytes(bytes_);
    math_ ? c.flops(flops_, *math_) : c.flops(flops_);
    c.items(items_);
    if (drift_) c.drift(*drift_);
    for (const auto& output : outputs_) c.poison(output.data(), bytes_of(output));
    if (!reset_.is_none()) c.reset([this] { invoke(reset_); });
    const auto complaint = [&callable] {
      return nb::cast<std::string>(callable.workload.attr("complaint")());
    };
    if (callable.has_check) c.check([=] { return callbacks_.run_python(complaint); }, {file_.c_str(), line_});
  }

  void warm_up(gpu::Device& device, const Callable& callable) {
    for (const double start = device.seconds(); device.seconds() - start < warm_up_seconds_;) {
      if (!reset_.is_none()) {
        invoke(reset_);
        device.synchronize();  // it may use another stream
      }
      invoke(callable.call);
      device.synchronize();
    }
  }

  Callbacks callbacks_;
  Record subject_;
  Options options_;
  std::vector<Output> outputs_;
  std::deque<Callable> callables_;
  nb::object reset_;
  std::string file_;
  int line_;
  double bytes_;
  double flops_;
  std::optional<std::string> math_;
  double items_;
  std::optional<double> drift_;
  double warm_up_seconds_;
};

}  // namespace

void define_bench(nb::module_& module) {
  module.def("bench", [](nb::handle job, nb::handle workload) {
    return Job(job, nb::make_tuple(workload)).run_alone();
  });
  module.def("variants", [](nb::handle job, nb::handle workloads, const std::vector<std::string>& names) {
    return Job(job, workloads).run_variants(names);
  });
  module.def("tune", [](nb::handle job, nb::handle workloads) { return Job(job, workloads).run_tuning(); });
  module.def("span", span_of, nb::arg().noconvert());
  nb::list math_types;
  for (const gpu::NamedPeak& peak : gpu::arithmetic_peaks({})) math_types.append(peak.type);
  module.attr("math_types") = math_types;
}

}  // namespace assay::python
