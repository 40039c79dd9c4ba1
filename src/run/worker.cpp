#include "run/worker.hpp"

#include <exception>

#include "gpu/health.hpp"
#include "gpu/tenants.hpp"

namespace assay::runner {
namespace {

// After an error, returns the fact "is_taken" if another process holds the card or has filled it. If the card
// did not open, the driver's readings come with that.
Params facts_if_taken(int index, measure::Session* session) {
  const Params taken = {{"is_taken", true}};
  try {
    if (session != nullptr) {
      gpu::Device& device = session->device();
      return gpu::is_filled(device.memory().free_bytes(), device.info().memory_bytes) ? taken : Params();
    }
    const DeviceInfo card = gpu::survey().devices.at(index);
    if (!gpu::is_taken(card)) return {};
    gpu::Health health = gpu::read_health(card);
    health.other_processes = health.other_processes.value_or(0) + 1;  // this one is not among them
    Params facts = gpu::params_of(health);
    facts.push_back(taken.front());
    return facts;
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

Reply Worker::answer(const Request& request, const UpdateHandler& on_update) {
  using Type = Request::Type;
  on_update_ = on_update;
  Reply reply;
  reply.record = request.subject;
  try {
    if (request.subject.device || request.type == Type::open) open(request.subject.device);
    if (request.type == Type::survey) reply.survey = gpu::survey();
    if (request.type == Type::open) reply.survey.devices = {device().info()};
    if (request.type == Type::try_trace) device().start_trace();
    if (request.type == Type::describe) reply.facts = describe();
    if (request.type == Type::read_health) reply.facts = gpu::params_of(gpu::read_health(device().info()));
    if (request.type == Type::run) reply.record = run(request);
  } catch (const std::exception& error) {
    reply.record.status = session_ && !device().usable() ? Status::crashed : Status::error;
    reply.record.message = error.what();
  }
  if (reply.record.status == Status::error && request.subject.device)
    reply.facts = facts_if_taken(*request.subject.device, session_.get());
  return reply;
}

void Worker::serve(os::Channel& supervisor) {
  const auto send = [&](const Reply& reply) { supervisor.send(line_of(reply)); };
  while (!supervisor.closed()) {
    const auto line = supervisor.receive();
    if (!line) continue;
    const Request request = request_from(*line);
    if (request.type == Request::Type::leave) return;
    if (request.type == Request::Type::take_over) throw Takeover{request.settings.at(0).value.as<int>()};
    const Reply reply = answer(request, send);
    if (reply.record.status == Status::crashed) {
      session_.reset();
      gpu::release_lost_device(request.subject.device.value_or(0));
    }
    send(reply);
  }
}

Record Worker::run_case(const Record& subject, const std::function<void(Case&)>& benchmark,
                        const Options& options, harness::Observer observer) {
  observer.on_record = [this](const Record& record) { report_record(record); };
  return harness::run_case(*session_, subject, benchmark, options, observer);
}

void Worker::open(std::optional<int> index) {
  if (session_ && device().info().index == index) return;
  session_.reset();
  session_ = std::make_unique<measure::Session>(gpu::open_device(index));
}

}  // namespace assay::runner
