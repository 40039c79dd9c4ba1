#include "run/crew.hpp"

#include <algorithm>

#include "gpu/tenants.hpp"

namespace assay::runner {
namespace {

// A failure to run says nothing about a card that another process has taken.
void excuse_if_taken(Reply& reply, const std::set<std::optional<int>>& filled_cards) {
  Record& record = reply.record;
  const bool is_refused = record.status == Status::error && find(reply.facts, "is_taken") != nullptr;
  const bool is_aborted = record.status == Status::crashed && filled_cards.count(record.device) > 0;
  if (!is_refused && !is_aborted) return;
  record.status = Status::skipped;
  record.undecided = true;
  record.warn(card_taken, record.message);
  record.message = "another process holds the card or has filled it";
}

}  // namespace

Crew::~Crew() {
  try {
    stop_workers();
  } catch (...) {  // NOLINT(bugprone-empty-catch): those that are left are killed
  }
}

// All are told first, so that they close their cards at the same time.
void Crew::stop_workers() {
  for (Member& one : members_) one.supervisor.dismiss();
  for (Member& one : members_) {
    if (!one.is_busy) one.supervisor.stop_worker();
  }
}

Crew::Member& Crew::member(std::size_t seat) {
  while (members_.size() <= seat) members_.emplace_back();
  return members_[seat];
}

// HIP's runtime can abort on a full card, and the worker then cannot say why. So this is read before any
// worker takes memory.
gpu::Survey Crew::survey() {
  gpu::Survey found = member(0).supervisor.survey();
  for (const DeviceInfo& card : found.devices) {
    if (card.backend == "hip" && gpu::is_taken(card)) filled_cards_.insert(card.index);
  }
  return found;
}

std::vector<gpu::Health> Crew::read_health(const std::vector<DeviceInfo>& cards) {
  std::vector<gpu::Health> healths(cards.size());
  for (std::size_t seat = 0; seat < cards.size(); ++seat)
    member(seat).requests.emplace_back(Request{Request::Type::read_health}).subject.device =
        cards[seat].index;
  work([&](std::size_t seat, const Reply& reply) {
    healths[seat] = gpu::health_from(reply.facts);
    if (!reply.record.failed()) return;
    if (members_[seat].why_lost.empty())
      members_[seat].why_lost = "the card does not answer: " + reply.record.message;
    healths[seat].problem = members_[seat].why_lost;
  });
  return healths;
}

std::vector<std::string> Crew::read_xids_in_first_worker(const std::vector<DeviceInfo>& cards) {
  for (const DeviceInfo& card : cards)
    member(0).requests.emplace_back(Request{Request::Type::read_health}).subject.device = card.index;
  std::vector<std::string> xids;
  work([&](std::size_t /*seat*/, const Reply& reply) {
    xids.push_back(gpu::health_from(reply.facts).xids.value_or(""));
  });
  return xids;
}

void Crew::try_lost_cards_again() {
  for (Member& one : members_) one.why_lost.clear();
}

void Crew::run(const std::vector<std::vector<Task>>& tasks, const RecordHandler& on_record) {
  for (std::size_t seat = 0; seat < tasks.size(); ++seat) {
    for (const Task& task : tasks[seat])
      member(seat).requests.push_back({Request::Type::run, task.subject, task.settings});
  }
  work([&](std::size_t /*seat*/, const Reply& reply) {
    if (reply.type != Reply::Type::progress && !reply.record.sweep_point) on_record(reply.record);
  });
}

void Crew::work(const ReplyHandler& on_reply) {
  const auto has_work = [](const Member& one) { return !one.requests.empty(); };
  while (std::any_of(members_.begin(), members_.end(), has_work)) {
    for (std::size_t seat = 0; seat < members_.size(); ++seat) {
      if (has_work(members_[seat])) attend(seat, on_reply);
    }
  }
}

void Crew::attend(std::size_t seat, const ReplyHandler& on_reply) {
  constexpr int poll_ms = 1;  // the others wait meanwhile
  Member& one = members_[seat];
  std::optional<Reply> reply;
  if (!one.why_lost.empty()) {
    reply.emplace().record = one.requests.front().subject;
    reply->record.status = Status::error;
    reply->record.message = "not run: " + one.why_lost;
  } else if (!one.is_busy) {
    one.supervisor.send(one.requests.front(), timeout_seconds_);
    one.is_busy = true;
  } else {
    reply = one.supervisor.listen([&](const Reply& update) { on_reply(seat, update); }, poll_ms);
  }
  if (!reply) return;
  excuse_if_taken(*reply, filled_cards_);
  if (reply->record.status == Status::timeout) one.why_lost = "the card gave " + reply->record.message;
  one.is_busy = false;
  one.requests.pop_front();
  on_reply(seat, *reply);
}

}  // namespace assay::runner
