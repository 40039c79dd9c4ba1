// The file of --expect.
#include "analysis/policy/policy.hpp"

#include "fuzz/target.hpp"

namespace assay::fuzz {

void try_input(const std::string& input) {
  const analysis::Policy policy = analysis::read_policy(file_with(input));
  DeviceInfo card{0, "NVIDIA H100"};
  card.host = "node17";
  HealthReport health{
      {{"wrong", 0, "a wrong result"}}, {}, {{{"device", 0}, {"pcie_width", 8}, {"vbios", "96.00"}}}};
  analysis::hold_to_policy(policy, {{card}, {{card.host, 1}}, true}, {}, health);
  bool is_kept = false;
  for (const Finding& finding : health.findings) is_kept = is_kept || finding.kind == "wrong";
  for (const Finding& finding : health.waived)
    is_kept = is_kept || (finding.kind == "wrong" && !finding.waiver.empty());
  require(is_kept, "a wrong result stays a finding, unless it is waived with a reason");
}

}  // namespace assay::fuzz
