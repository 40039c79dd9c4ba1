#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/merge/fleet.hpp"
#include "analysis/merge/outliers.hpp"
#include "analysis/merge/peers.hpp"

namespace assay::analysis {

// Makes a fleet of files that come one at a time, and holds no more of them than the fleet's file can.
class Merger {
 public:
  explicit Merger(std::size_t most_bytes = most_result_bytes) : most_bytes_(most_bytes) {}

  // The file may itself be a merged one.
  void add(ResultFile file);
  Fleet finish(const JoinShards& join) &&;

 private:
  using Indices = std::map<int, int>;  // from a device's index in its file to its index in the fleet

  int index_of(DeviceInfo device);
  Indices renumber_devices(ResultFile& file);
  void take_health(const ResultFile& file, const Indices& indices, Kept kept);
  void take_gaps(const std::vector<Gap>& gaps, const Indices& indices);
  void find_in(const std::vector<Record>& records, bool is_of_the_suite);
  void note(const Finding& finding);
  void keep(std::vector<Record> records, Kept at_most);
  void drop_repeats();
  void release_lone_host();

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  Fleet fleet_;
  Peers peers_;
  Outliers outliers_;
  std::vector<Finding> earlier_outliers_;
  std::vector<Record> shards_;
  std::map<std::tuple<std::string, std::string, std::string>, int> indices_;  // by host, model and identity
  std::set<std::tuple<std::optional<int>, std::string, std::string>> found_;
  std::set<std::string> notes_;
  std::map<int, Params> readings_;
  std::map<int, std::vector<Gap>> gaps_;
};

}  // namespace assay::analysis
