// The draws and verdicts of assay.verify. Python runs the operator and its reference.
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <map>
#include <memory>

#include "base/errors.hpp"
#include "binding.hpp"
#include "gpu/platform.hpp"
#include "verify/verdict.hpp"

namespace assay::python {
namespace {

using verify::Draw;
using verify::Input;
using Shape = std::vector<std::size_t>;

// Arrays cross as their bytes, since not every library exports every type.
using Bytes = nb::ndarray<nb::ro, nb::c_contig>;

Format format_named(const std::string& name) {
  for (int row = 0; row < static_cast<int>(Element::opaque); ++row) {
    if (const Format format = format_of(static_cast<Element>(row)); name == format.name) return format;
  }
  throw UsageError(name + " is no number format that Assay knows");
}

// The GPUs that results lie on, each opened when it is first needed. Closing restores the current one.
struct Devices {
  Devices() = default;
  Devices(const Devices&) = delete;  // or nanobind would take the map for one that can be copied
  Devices& operator=(const Devices&) = delete;
  ~Devices() = default;

  std::map<int, std::unique_ptr<gpu::Device>> open;

  gpu::Memory* memory_of(const Bytes& array) {
    if (array.device_type() == nb::device::cpu::value) return nullptr;
    std::unique_ptr<gpu::Device>& device = open[array.device_id()];
    if (!device) device = gpu::open_device(array.device_id());
    device->synchronize();
    return &device->memory();
  }
};

// Python's _verify.trial.Trial.
class PythonTrial final : public verify::Trial {
 public:
  explicit PythonTrial(nb::handle trial) : trial_(trial) {}

  bool prepare(const Draw& draw) override { return nb::cast<bool>(trial_.attr("prepare")(Draw(draw))); }
  void probe(double roundings) override { trial_.attr("probe")(roundings); }
  int probes() override { return field<int>(trial_, "probes"); }
  int digits() override { return field<int>(trial_, "digits"); }

  std::vector<verify::Output> outputs() override {
    held_.clear();
    std::vector<verify::Output> outputs;
    for (const nb::handle output : trial_.attr("outputs")()) {
      const auto address = [&](const char* name) {
        return output.attr(name).is_none() ? nullptr : held_.emplace_back(field<Bytes>(output, name)).data();
      };
      const auto shape = field<Shape>(output, "shape");
      std::size_t size = 1;
      for (const std::size_t length : shape) size *= length;
      const NoisyArrays arrays{address("got"),
                               address("baseline"),
                               static_cast<const double*>(address("truth")),
                               static_cast<const double*>(address("swing")),
                               size,
                               format_named(field<std::string>(output, "number_type")),
                               field<int>(output, "digits")};
      gpu::Memory* memory = field<Devices&>(trial_, "devices").memory_of(held_.back());
      outputs.push_back({field<std::string>(output, "name"), shape, arrays, memory});
    }
    return outputs;
  }

 private:
  nb::handle trial_;
  std::vector<Bytes> held_;
};

// The inputs of one problem, and the draws of them that its reference takes.
struct Inputs {
  std::vector<Bytes> given;
  std::vector<Input> inputs;
  std::optional<verify::Domain> domain;

  void add(const Bytes& values, const std::string& type, const Shape& shape, Input::Role role,
           std::optional<std::pair<double, double>> range) {
    given.push_back(values);
    inputs.emplace_back(values.data(), format_named(type), shape, role,
                        range ? std::optional(Range{range->first, range->second}) : std::nullopt);
  }

  std::optional<Draw> prepare(nb::handle object, const Draw& draw) {
    PythonTrial trial(object);
    if (!domain) {
      domain.emplace(trial, inputs);
      if (draw.distribution == Distribution::given) return draw;
    }
    return domain->prepare(trial, draw);
  }
};

void define_draws(nb::module_& module) {
  nb::enum_<Distribution>(module, "Distribution")
      .value("given", Distribution::given)
      .value("centred", Distribution::centred)
      .value("small", Distribution::small)
      .value("large", Distribution::large)
      .value("edge_columns", Distribution::edge_columns)
      .value("edge_rows", Distribution::edge_rows)
      .value("negative", Distribution::negative)
      .value("large_mean", Distribution::large_mean)
      .value("heavy_tailed", Distribution::heavy_tailed)
      .value("corners", Distribution::corners)
      .value("opposed", Distribution::opposed)
      .value("near_one", Distribution::near_one)
      .value("moderate", Distribution::moderate);
  nb::enum_<Input::Role>(module, "Role")
      .value("data", Input::Role::data)
      .value("parameter", Input::Role::parameter)
      .value("cotangent", Input::Role::cotangent)
      .value("pinned", Input::Role::pinned);
  nb::class_<Draw>(module, "Draw")
      .def(nb::init<Distribution, std::uint64_t>())
      .def_ro("distribution", &Draw::distribution)
      .def_ro("seed", &Draw::seed)
      .def("__str__", &Draw::text);
  nb::class_<Inputs>(module, "Inputs")
      .def(nb::init<>())
      .def("add", &Inputs::add, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("is_exact", [](const Inputs& self, std::size_t i) { return self.inputs.at(i).is_exact(); })
      .def("is_constant", [](const Inputs& self, std::size_t i) { return self.inputs.at(i).is_constant(); })
      .def("fill",
           [](const Inputs& self, std::size_t i, const Draw& draw, const Bytes& values, Devices& devices) {
             // JAX calls its arrays read-only, but this one is a new copy.
             self.inputs.at(i).fill(draw, i, const_cast<void*>(values.data()), devices.memory_of(values));
           })
      .def("prepare", &Inputs::prepare);
}

}  // namespace

void define_verify(nb::module_& module) {
  using verify::Tally;
  using verify::Verdict;
  define_draws(module);
  nb::class_<Devices>(module, "Devices").def(nb::init<>()).def("close", [](Devices& self) {
    self.open.clear();
  });
  nb::class_<Verdict>(module, "Verdict")
      .def_ro("fault", &Verdict::fault)
      .def_ro("excess", &Verdict::excess)
      .def_ro("is_scaled", &Verdict::is_scaled);
  nb::class_<Tally>(module, "Tally")
      .def(nb::init<>())
      .def("add_draw", &Tally::add_draw, nb::arg().none())
      .def("add", &Tally::add)
      .def("add_repeat", &Tally::add_repeat)
      .def("conclude", [](const Tally& tally, const std::string& subject, std::uint64_t seed) {
        Record record = parse_record(subject);
        tally.conclude(record, seed);
        return to_json(record);
      });
  module.def("judge", [](nb::handle object, const Draw& draw) {
    PythonTrial trial(object);
    return verify::judge(trial, draw);
  });
  module.def("add_verdict", [](const std::string& timed, const std::string& verdict) {
    Record record = parse_record(timed);
    verify::add_verdict(record, parse_record(verdict));
    return to_json(record);
  });
  module.def("roundings_of_sum", verify::roundings_of_sum);
  module.def("digits_of", [](const std::string& type) { return format_named(type).digits; });
}

}  // namespace assay::python
