// The tests that only `assay check` and a soak run. They are kept out of the registry, so that nothing else
// lists them.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "assay/record.hpp"
#include "measure/timing/session.hpp"

namespace assay::suite {

inline constexpr const char* vote_name = "Vote";
inline constexpr const char* pattern_test_name = "MemoryPatterns";
inline constexpr const char* burn_name = "Burn";
inline constexpr const char* peer_test_name = "PeerCopies";
inline constexpr const char* all_reduce_name = "AllReduce";
// This one only prepares the all-reduce. Its message is the `meeting` that each rank must be given.
inline constexpr const char* meeting_name = "AllReduceMeeting";

// One run of such a test in a worker.
struct NodeTestRun {
  measure::Session& session;
  const Record& subject;
  const Params& settings;
  std::function<void(const Record&)> on_record;  // for those that come before the test's own
  std::function<void(double share)> on_progress;

  template <class T>
  T setting(const char* name, const T& usual) const {
    const Value* value = find(settings, name);
    return value != nullptr ? value->as<T>() : usual;
  }
};

using NodeTest = Record (*)(const NodeTestRun&);

// Returns the tests by name. They add themselves before main, in a program that has them.
inline std::map<std::string, NodeTest>& node_tests() {
  static std::map<std::string, NodeTest> tests;
  return tests;
}

inline bool add_node_test(const char* name, NodeTest test) { return node_tests().emplace(name, test).second; }

// Returns the record of a test before it runs.
inline Record node_test_subject(const char* name, int device, Params params = {}) {
  Record subject;
  subject.name = name;
  subject.params = std::move(params);
  subject.device = device;
  subject.tests_condition = true;
  return subject;
}

}  // namespace assay::suite
