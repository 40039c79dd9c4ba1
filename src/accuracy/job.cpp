#include "accuracy/job.hpp"

#include <algorithm>

#include "accuracy/assess.hpp"
#include "accuracy/bounds.hpp"
#include "os/host.hpp"

namespace assay::accuracy {
namespace {

template <class T>
T required(const Params& params, const std::string& name) {
  const Value* value = find(params, name);
  if (value == nullptr) throw std::invalid_argument("the job has no " + name);
  return value->as<T>();
}

Inputs inputs_for(const Record& subject, const Params& settings) {
  Inputs inputs;
  if (const Value* typed = find(subject.params, "range")) {
    const InputRange range = InputRange::parse(typed->to_string());
    inputs.first = range.first;
    inputs.span = std::uint64_t{range.last} - range.first + 1;
  }
  inputs.count = std::min(inputs.span, required<std::uint64_t>(settings, "samples"));
  inputs.seed = required<std::uint64_t>(settings, "seed");
  return inputs;
}

}  // namespace

Record subject_for(const Function& function, const Provider& provider, const SweepSettings& settings) {
  Record record;
  record.kind = Kind::accuracy;
  record.name = function.name;
  record.params = {{"provider", provider.name}, {"type", "f32"}};
  if (settings.range) record.params.push_back({"range", settings.range->text()});
  record.bound = bound_for(function, settings.bounds);
  return record;
}

Params params_for(const Provider& provider, const SweepSettings& settings) {
  return {{"samples", settings.samples.value_or(provider.on_gpu() ? every_input : default_host_samples)},
          {"seed", settings.seed}};
}

Record run_job(Record subject, const Params& settings, gpu::Device* device, const Progress& progress) {
  const Function& function = *functions_named(subject.name).front();
  const Provider& provider = provider_named(required<std::string>(subject.params, "provider"));
  subject.platform = device != nullptr ? device->info().name : os::processor_type();
  subject.provider_version = provider.version();
  try {
    const std::unique_ptr<Subject> tested = provider.open(function, device);
    assess(*tested, function, inputs_for(subject, settings), subject.bound.value_or(Bound{}), progress,
           subject);
  } catch (const gpu::Unavailable& reason) {
    subject.status = Status::skipped;
    subject.message = reason.what();
  }
  return subject;
}

}  // namespace assay::accuracy
