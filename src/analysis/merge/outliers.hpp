// Finds the cards of a fleet that stand out from the others of their model, in any record or reading.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/record.hpp"
#include "record/health.hpp"

namespace assay::analysis {

class Outliers {
 public:
  // Takes what it needs from one file's records, whose devices are among `devices`.
  void add(const std::vector<Record>& records, const std::vector<DeviceInfo>& devices);

  // Gives a card or a host at most one finding of each kind.
  std::vector<Finding> findings(const std::vector<DeviceInfo>& devices) const;

 private:
  struct Sample {
    int device;
    bool is_throttled;
    double value;
    double work;  // in one call
    double clock_allowance;
  };
  // One metric of one case on one model.
  struct Figure {
    std::string title;
    Metric metric;  // of any card
    bool is_main_rate = false;
    double drift = 0;
    std::vector<Sample> samples;
  };
  struct Lag;

  void add_figures(const Record& record, const DeviceInfo& card);
  static std::vector<Lag> lags_in(const Figure& figure);
  static Finding finding_for(int device, const std::vector<Lag>& lags);

  std::map<std::string, Figure> speeds_;
  std::map<std::string, Figure> temperatures_;
};

// Finds the rare model, driver or number of cards, and the card that is far hotter than the rest. `readings`
// are by device.
std::vector<Finding> odd_ones_out(const std::vector<DeviceInfo>& devices,
                                  const std::map<int, Params>& readings);

}  // namespace assay::analysis
