#include "run/supervisor.hpp"

#include "result/exit_code.hpp"
#include "result/text.hpp"
#include "run/worker.hpp"

namespace assay::runner {
namespace {

// A driver without persistence mode takes seconds for each card.
constexpr double start_up_seconds = 120;
constexpr double leaving_seconds = 5;

Request about_device(Request::Type type, int device) {
  Request request{type};
  request.subject.device = device;
  return request;
}

}  // namespace

Reply Supervisor::ask(const Request& request, double patience_seconds,
                      const std::function<void(const Reply&)>& on_news) {
  os::Child& worker = worker_ ? *worker_ : worker_.emplace(worker_argument);
  worker.channel().send(line_of(request));
  while (const auto line = worker.channel().receive(patience_seconds)) {
    Reply reply = reply_from(*line);
    if (reply.type != Reply::Type::done) {
      on_news(reply);
      continue;
    }
    if (reply.record.status == Status::crashed) dismiss();
    return reply;
  }

  Reply lost;
  lost.record = request.subject;
  if (worker.channel().closed()) {
    lost.record.status = Status::crashed;
    lost.record.message = "the worker process " + worker.stop(leaving_seconds);
  } else {
    lost.record.status = Status::timeout;
    lost.record.message = formatted("no answer in {} s", patience_seconds);
  }
  worker_.reset();
  return lost;
}

gpu::Survey Supervisor::survey() {
  const Reply reply = ask({Request::Type::survey}, start_up_seconds);
  if (reply.record.failed())
    return {{}, "no device: the driver did not start: " + reply.record.message, true};
  return reply.survey;
}

std::optional<std::string> Supervisor::try_to_open(int device) {
  const Reply reply = ask(about_device(Request::Type::open, device), start_up_seconds);
  return reply.record.failed() ? std::optional(reply.record.message) : std::nullopt;
}

Params Supervisor::capabilities_of(int device) {
  const Reply reply = ask(about_device(Request::Type::describe, device), start_up_seconds);
  if (reply.record.failed()) throw Fatal(ExitCode::no_device, reply.record.message);
  return reply.facts;
}

Record Supervisor::run(const Task& task, const std::function<void(const Reply&)>& on_news) {
  if (task.subject.status != Status::ok) return task.subject;
  if (const auto device = task.subject.device) {
    // Opening does not count against the task's time. A hung card is waited for once, not for every task.
    if (lost_devices_.count(*device) == 0) {
      if (const auto problem = try_to_open(*device)) lost_devices_[*device] = *problem;
    }
    if (const auto lost = lost_devices_.find(*device); lost != lost_devices_.end()) {
      Record record = task.subject;
      record.status = Status::error;
      record.message = "not run: the GPU does not open: " + lost->second;
      return record;
    }
  }
  Record record =
      ask({Request::Type::run, task.subject, task.settings}, task.patience_seconds, on_news).record;
  if (record.status == Status::timeout && record.kind == Kind::speed)
    record.message += "; --set timeout_seconds allows more";
  return record;
}

void Supervisor::dismiss() {
  if (worker_) worker_->stop(leaving_seconds);
  worker_.reset();
}

}  // namespace assay::runner
