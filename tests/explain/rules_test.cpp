// The rules, on readings that were recorded from a card.
#include "measure/explain/rules.hpp"

#include <algorithm>
#include <set>

#include "explain/recorded.hpp"
#include "measure/explain/difference.hpp"
#include "measure/explain/readings.hpp"
#include "measure/work.hpp"
#include "record/expectations.hpp"

namespace assay::test {
namespace {

namespace counter = gpu::counter;

const DeviceInfo& card() { return recording().context.devices.at(0); }
Codes causes_of(const Record& record) { return codes_of(diagnosed(record).causes); }

Codes notes_of(const Record& record) {
  Record done = diagnosed(record);
  return codes_of(profile_in(done).notes);
}

Record declaring(Record record, double bytes, double flops = 0, const std::string& math = "f32") {
  const Peaks& peaks = card().peaks;
  measure::add_rates(record,
                     {{"bandwidth", bytes / 1e9, "GB/s", peaks.bandwidth, "DRAM"},
                      {"flops", flops / 1e12, "TFLOP/s", math == "f32" ? peaks.f32 : peaks.matrix_f64, math}},
                     peaks);
  return record;
}

Record without_counters(Record record, const Params& activity = {}) {
  for (KernelProfile& kernel : profile_in(record).kernels) kernel.counters.clear();
  profile_in(record).activity = activity;
  return record;
}

Value& counter_in(Record& record, const std::string& name) {
  Params& counters = profile_in(record).kernels.front().counters;
  const auto found =
      std::find_if(counters.begin(), counters.end(), [&](const Param& own) { return own.name == name; });
  return found != counters.end() ? found->value : counters.emplace_back(Param{name, 0}).value;
}

constexpr double matrix_bytes = 4.0 * 8192 * 8192;

TEST(Rules, FindThePlantedCauseAndItsGain) {
  double cases = 0;
  double right = 0;
  double close = 0;
  std::set<std::string> found;
  for (const Record& record : recording().records) {
    if (record.param("mended") != "false") continue;
    const std::string title = record.param("kernel");
    const double gain = time_of(record) / time_of(recorded(title.substr(title.find('/') + 1), true));
    if (gain < 1.15) continue;  // the planted cause costs nothing
    ++cases;
    const std::vector<Cause> causes = diagnosed(record).causes;
    if (causes.empty() || causes.front().code != title.substr(0, title.find('/'))) continue;
    const Cause& first = causes.front();
    found.insert(first.code);
    ++right;
    close += gain >= first.gain.value_or(0) / 2 && gain <= 2 * first.gain.value_or(0) ? 1 : 0;
    EXPECT_FALSE(first.finding.empty() || first.advice.empty() || first.evidence.empty()) << title;
  }
  EXPECT_GE(cases, 30);
  EXPECT_GE(right, 0.9 * cases);
  EXPECT_GE(close, 0.8 * cases);
  EXPECT_EQ(found.size(), 9U);
}

TEST(Rules, FindNoFaultWithTunedCode) {
  int cases = 0;
  for (const Record& record : recording().records) {
    if (record.name != "tuned") continue;
    ++cases;
    for (const Record& seen : {record, without_counters(record)}) {
      for (const Cause& cause : diagnosed(seen).causes) EXPECT_EQ(cause.code, "at_limit") << record.title();
    }
  }
  EXPECT_GE(cases, 15);
}

TEST(Rules, DoNotFindThePlantedCauseInItsMendedTwin) {
  for (const char* kernel :
       {"strided_stores", "unpadded_tile", "four_paths", "spills", "one_sum", "shared_sum", "histogram_256",
        "copy_in_16_blocks", "copy_with_much_shared", "blocks_of_one_warp", "double_constants"}) {
    const Codes twin = causes_of(recorded(kernel, true));
    EXPECT_EQ(std::count(twin.begin(), twin.end(), causes_of(recorded(kernel)).at(0)), 0) << kernel;
  }
}

TEST(Rules, SayHowManySectorsAStoreTouches) {
  const Cause cause = diagnosed(recorded("strided_stores")).causes.at(0);
  EXPECT_EQ(cause.finding, "Stores touch 32 sectors a request where 4 would do.");
  EXPECT_HAS(cause.kernel, "transpose_directly");
}

TEST(Rules, DramThatIsFullOfUnusedBytesIsNotAtItsLimit) {
  Record wasteful = diagnosed(recorded("one_field_of_8"));
  EXPECT_GT(measure::Readings(profile_in(wasteful).utilization)["dram"], 0.85);
  EXPECT_EQ(codes_of(wasteful.causes), Codes{"uncoalesced"});
  EXPECT_EQ(causes_of(recorded("copy")), Codes{"at_limit"});
}

TEST(Rules, APipeThatIsFullOfIdleLanesIsNotAtItsLimit) {
  EXPECT_EQ(causes_of(recorded("four_paths")), Codes{"divergence"});
  EXPECT_EQ(causes_of(recorded("four_paths", true)), Codes{"at_limit"});
}

TEST(Rules, DoubleConstantsAreBoundByTheirConversions) {
  EXPECT_HAS(diagnosed(recorded("double_constants")).causes.at(0).finding,
             "Conversions between float and double");
}

TEST(Rules, DoublesAreNoFaultWhereTheyAreDeclaredOrAreTheData) {
  Record record = recorded("double_polynomial");
  EXPECT_EQ(causes_of(record), Codes{"slow_pipe"});
  EXPECT_EQ(causes_of(declaring(record, 0, 4.3e9, "f64")), Codes{"at_limit"});
  counter_in(record, counter::conversions) = 0;
  EXPECT_EQ(causes_of(record), Codes{"at_limit"});
}

TEST(Rules, TwoCausesThatHideEachOtherAreBothFound) {
  Record record = recorded("unpadded_tile");
  counter_in(record, counter::issue_busy) = 88.0;
  EXPECT_EQ(causes_of(record), Codes{"at_limit"});
  counter_in(record, counter::lane_instructions) = 4 * counter_in(record, counter::instructions).as<double>();
  EXPECT_EQ(causes_of(record), (Codes{"bank_conflicts", "divergence"}));
}

TEST(Rules, AKernelsGainCountsByItsShareOfTheCall) {
  Record record = recorded("unpadded_tile");
  Profile& profile = profile_in(record);
  const double alone = diagnosed(record).causes.at(0).gain.value_or(0);
  Record other = recorded("strided_stores");
  profile.kernels.push_back(profile_in(other).kernels.at(0));
  profile.microseconds += profile.kernels.back().microseconds;
  const std::vector<Cause> causes = diagnosed(record).causes;
  ASSERT_EQ(codes_of(causes), (Codes{"uncoalesced", "bank_conflicts"}));
  const double saved = profile.kernels.front().microseconds * (1 - 1 / alone);
  EXPECT_NEAR(causes[1].gain.value_or(0), profile.microseconds / (profile.microseconds - saved), 0.01);
}

TEST(Work, IsWhatTheKernelsDid) {
  for (const char* kernel : {"sgemm", "tf32_gemm", "bf16_gemm"}) {
    Record record = diagnosed(recorded(kernel));
    EXPECT_NEAR(profile_in(record).flops.value_or(0) / (2.0 * 4096 * 4096 * 4096), 1, 0.002) << kernel;
  }
  Record product = diagnosed(recorded("bf16_gemm"));
  const KernelProfile& kernel = profile_in(product).kernels.at(0);
  EXPECT_EQ(kernel.math, "bf16");
  EXPECT_NEAR(kernel.of_roof.value_or(0), 137.44e3 / kernel.microseconds / card().peaks.matrix_bf16, 0.01);
  Record copy = diagnosed(recorded("copy"));
  EXPECT_NEAR(profile_in(copy).bytes.value_or(0), 2 * matrix_bytes, static_cast<double>(card().l2_bytes));
}

TEST(Work, IsPointedOutOnlyWhereItIsFarFromTheDeclared) {
  EXPECT_EQ(notes_of(declaring(recorded("copy"), 2 * matrix_bytes)), Codes{});
  EXPECT_EQ(notes_of(declaring(recorded("copy"), matrix_bytes)), Codes{"more_bytes"});
  EXPECT_EQ(notes_of(declaring(recorded("four_paths"), matrix_bytes)), Codes{"fewer_bytes"});
  EXPECT_EQ(notes_of(declaring(recorded("sgemm"), 0, 137e9)), Codes{});
  EXPECT_EQ(notes_of(declaring(recorded("sgemm"), 0, 68e9)), Codes{"more_flops"});
  EXPECT_EQ(notes_of(declaring(recorded("four_paths"), 0, 8e9)), Codes{"fewer_flops"});
}

TEST(WithoutCounters, TheTraceStillShowsSomeCauses) {
  EXPECT_EQ(causes_of(without_counters(recorded("fifty_slices"))), Codes{"launch_bound"});
  EXPECT_EQ(causes_of(without_counters(recorded("copy_in_16_blocks"))), Codes{"small_grid"});
  EXPECT_EQ(causes_of(declaring(without_counters(recorded("copy")), 2 * matrix_bytes)), Codes{"at_limit"});
}

TEST(WithoutCounters, SmallGridsThatRunSideBySideAreNoCause) {
  Record record = without_counters(recorded("copy_in_16_blocks"));
  KernelProfile& kernel = profile_in(record).kernels.at(0);
  kernel.kernel.launches = 8;
  kernel.microseconds *= 8;
  EXPECT_EQ(causes_of(record), Codes{});
  profile_in(record).microseconds *= 8;
  EXPECT_EQ(causes_of(record), Codes{"small_grid"});
}

TEST(WithoutCounters, NoCauseIsGuessed) {
  for (const char* kernel :
       {"strided_stores", "unpadded_tile", "four_paths", "one_sum", "spills", "copy_with_much_shared"})
    EXPECT_EQ(causes_of(without_counters(recorded(kernel))), Codes{}) << kernel;
  EXPECT_EQ(notes_of(without_counters(recorded("spills"))), Codes{"local_memory"});
  EXPECT_EQ(notes_of(without_counters(recorded("copy_with_much_shared"))), Codes{"occupancy"});
  // A unit that the driver sees full may be doing useless work.
  EXPECT_EQ(causes_of(without_counters(recorded("four_paths"), {{"gpu", 0.99}, {"fp32", 0.91}})), Codes{});
  const Record wasteful = declaring(
      without_counters(recorded("one_field_of_8"), {{"gpu", 0.97}, {"dram", 0.88}}), matrix_bytes / 4);
  EXPECT_EQ(causes_of(wasteful), Codes{});
  EXPECT_EQ(notes_of(wasteful), Codes{"more_bytes"});
}

TEST(WithoutCounters, TheDriversFiguresShowMore) {
  const Record sparse = recorded("copy_with_much_shared");
  EXPECT_EQ(causes_of(without_counters(sparse, {{"gpu", 0.97}, {"dram", 0.11}})), Codes{"low_occupancy"});
  EXPECT_EQ(causes_of(without_counters(sparse, {{"gpu", 0.97}, {"dram", 0.6}})), Codes{});
  EXPECT_EQ(causes_of(without_counters(sparse, {{"gpu", 0.1}, {"dram", 0.01}})), Codes{});  // a stale sample
  EXPECT_EQ(causes_of(without_counters(recorded("double_polynomial"), {{"gpu", 0.97}, {"fp64", 0.92}})),
            Codes{"slow_pipe"});
  EXPECT_EQ(causes_of(without_counters(recorded("bf16_gemm"), {{"gpu", 0.98}, {"tensor", 0.88}})),
            Codes{"at_limit"});
}

TEST(Rules, NameWhatLimitsTheOccupancy) {
  const auto finding_for = [](int registers, int shared_bytes, double resident_blocks) {
    KernelProfile profile;
    profile.microseconds = 100;
    profile.kernel = {"k", {1 << 20, 1, 1}, {32, 1, 1}, registers, shared_bytes, 0, resident_blocks / 64};
    profile.waves = measure::waves_of(profile.kernel, card());
    profile.counters = {{counter::warp_cycles, 1.0}};
    const auto shortage = measure::shortage_of({profile, card(), {}, 0, true});
    return shortage ? shortage->cause.finding : "none";
  };
  EXPECT_HAS(finding_for(16, 2048, 32), "Blocks of 32 threads leave");
  EXPECT_HAS(finding_for(56, 0, 32), "Blocks of 32 threads leave");
  EXPECT_HAS(finding_for(72, 2048, 28), "72 registers a thread leave");
  EXPECT_HAS(finding_for(56, 8192, 25), "of shared memory a block leaves");
}

TEST(Difference, NamesTheCounterInEitherDirection) {
  const Record slow = diagnosed(recorded("strided_stores"));
  const Record fast = diagnosed(recorded("strided_stores", true));
  const std::string start = "uncoalesced: l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum ";
  EXPECT_HAS(measure::why_times_differ(slow, fast).value_or(""), start + "67.1");
  EXPECT_HAS(measure::why_times_differ(fast, slow).value_or(""), start + "8.389 M -> 67.1");
}

TEST(Difference, MayJustBeMoreWork) {
  EXPECT_HAS(measure::why_times_differ(diagnosed(recorded("gemv")), diagnosed(recorded("copy"))).value_or(""),
             "DRAM: dram__bytes.sum 268.");
}

TEST(Difference, IsNotBlamedOnACauseThatBothHave) {
  const Record before = diagnosed(recorded("strided_stores"));
  Record after = before;
  after.metrics.front().value = 1.2 * time_of(before);
  EXPECT_EQ(measure::why_times_differ(before, after), std::nullopt);
  after.profile.reset();
  EXPECT_EQ(measure::why_times_differ(before, after), std::nullopt);
}

}  // namespace
}  // namespace assay::test
