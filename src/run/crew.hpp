#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "run/supervisor.hpp"

namespace assay::runner {

// The warning on a record that was skipped because another process holds the card or has filled it.
inline constexpr const char* card_taken = "card_taken";

// Workers that keep their cards open and work side by side, so that many cards take as long as one. Each has
// a seat, which is its place in the lists below.
class Crew {
 public:
  using RecordHandler = std::function<void(const Record&)>;

  // A worker that says nothing for this long is taken to hang.
  explicit Crew(double timeout_seconds) : timeout_seconds_(timeout_seconds) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  gpu::Survey survey();
  std::vector<gpu::Health> read_health(const std::vector<DeviceInfo>& cards);
  // Returns each card's Xid events since the first worker first read it. That worker opens all the cards.
  std::vector<std::string> read_xids_in_first_worker(const std::vector<DeviceInfo>& cards);
  // Has each worker do its own tasks in order. The handler gets every record but those of tuning points. A
  // card that hangs or does not open is given up, and its later tasks end in an error at once.
  void run(const std::vector<std::vector<Task>>& tasks, const RecordHandler& on_record);
  // Takes back that cards were given up, for when they turn out to have waited for something else.
  void try_lost_cards_again();
  // Waits for the workers to exit. Further work starts new ones.
  void stop_workers();

 private:
  struct Member {
    Supervisor supervisor;
    std::deque<Request> requests;  // the first has been sent if `is_busy`
    bool is_busy = false;
    std::string why_lost;
  };
  using ReplyHandler = std::function<void(std::size_t seat, const Reply&)>;

  Member& member(std::size_t seat);
  void work(const ReplyHandler& on_reply);
  void attend(std::size_t seat, const ReplyHandler& on_reply);

  double timeout_seconds_;
  std::deque<Member> members_;
  std::set<std::optional<int>> filled_cards_;  // by other processes, at the survey
};

}  // namespace assay::runner
