// `assay check` on the fake machine: each fault that it finds, beside the nearest sound case.

#include "base/os/host.hpp"
#include "cli/running.hpp"

namespace assay::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Not;

constexpr const char* two_cards = "ASSAY_FAKE_MACHINE=two";

Ran check(Words arguments, Words environment = {}) {
  arguments.insert(arguments.begin(), {"check", "--json-file", "out.json", "--seed", "1"});
  environment.emplace_back("ASSAY_FAKE_SUITE=1");
  return {"assay_fake", arguments, environment};
}

std::string trouble(const std::string& name) { return "ASSAY_FAKE_TROUBLE=" + name; }
std::string readings(const std::string& changes) { return "ASSAY_FAKE_HEALTH=" + changes; }

// "1 isolate:wrong monitor:mig", with the exit code first.
std::string outcome_of(const Ran& ran) {
  std::string text = std::to_string(ran.exit_code);
  if (ran.file.is_null()) return text + " " + ran.err;
  for (const auto& finding : ran.file.at("health").at("findings"))
    text += " " + finding.at("action").get<std::string>() + ":" + finding.at("kind").get<std::string>();
  return text;
}

Ran check_with(const std::string& policy, Words environment = {}) {
  const Sandbox folder;
  folder.write("policy.toml", policy);
  return check({"--expect", folder.path("policy.toml")}, std::move(environment));
}

TEST(Check, PrintsOneLineForEachCard) {
  const Ran ran = check({"--strict"}, {two_cards});
  EXPECT_EQ(outcome_of(ran), "0");
  EXPECT_EQ(std::count(ran.out.begin(), ran.out.end(), '\n'), 2);
  EXPECT_THAT(
      ran.out,
      ContainsRegex("GPU 1: healthy; 8 multiprocessors agree, DRAM read 9[0-9.]+ GB/s, .*serial 1001\n"));
  EXPECT_EQ(ran.err, "");
  EXPECT_EQ(check({"--device", "1"}, {two_cards}).file["context"]["devices"].size(), 1U);
}

TEST(Check, AllCardsWorkAtOnce) { EXPECT_EQ(outcome_of(check({}, {two_cards, trouble("cards_meet")})), "0"); }

TEST(Check, EachReadingHasItsAction) {
  const std::vector<Words> cases = {
      {"corrected_errors=10000,lifetime_corrected_errors=1000000,lifetime_ecc_errors=10,remapped_rows=16,"
       "pcie_replays=1000,"
       "nvlink_errors=1000,temperature_celsius=87,memory_temperature_celsius=95,ecc_enabled=0,ecc_by_default="
       "0",
       "0"},
      {"corrected_errors=2000000,remapped_rows=340", "1 monitor:ecc_corrected isolate:remapped_rows"},
      {"lifetime_corrected_errors=1000001,lifetime_ecc_errors=11,remapped_rows=17,pcie_replays=1001,nvlink_"
       "errors=1001",
       "0 monitor:ecc_corrected monitor:ecc_lifetime monitor:remapped_rows monitor:pcie_replays "
       "monitor:nvlink_errors"},
      {"ecc_enabled=0,pcie_generation=3,power_limit_watts=500,mig=1,other_processes=1,xids=31",
       "0 monitor:ecc_off monitor:pcie_generation monitor:power_limit monitor:mig monitor:other_process "
       "monitor:xid"},
      {"ecc_errors=1,remap_pending=1,recovery=reset,xids=48",
       "1 reset:ecc reset:row_remap reset:recovery reset:xid"},
      {"remap_failed=1,pcie_width=4,nvlinks=18,nvlinks_up=17,xids=79,temperature_celsius=88",
       "1 isolate:row_remap isolate:pcie_width isolate:nvlink isolate:xid isolate:hot"},
      {"sram_worn_out=0", "0"},
      {"sram_worn_out=1", "1 isolate:ecc_sram"},
      {"xids=109", "1 reset:xid"},
      {"xids=94", "0 monitor:xid"},
      {"memory_temperature_celsius=96,cards_in_machine=2", "1 isolate:hot isolate:no_gpu"}};
  for (const Words& one : cases) EXPECT_EQ(outcome_of(check({}, {readings(one[0])})), one[1]);
  EXPECT_EQ(outcome_of(check({}, {readings("cards_in_machine=2"), "CUDA_VISIBLE_DEVICES=1"})), "0");
  EXPECT_EQ(check({"--strict"}, {readings("mig=1")}).exit_code, 1);
}

TEST(Check, AHiddenCardIsNoFaultAndALostOneIs) {
  const Ran hidden = check({"--strict"}, {readings("cards_in_machine=8,hidden_cards=7")});
  EXPECT_EQ(outcome_of(hidden), "0");
  EXPECT_THAT(hidden.file["health"]["notes"].dump(), HasSubstr("covers 1 of the node's 8 cards"));
  EXPECT_EQ(outcome_of(check({}, {readings("cards_in_machine=8,hidden_cards=6")})), "1 isolate:no_gpu");
  EXPECT_EQ(outcome_of(check({}, {readings("cards_in_machine=7,lost_cards=1"), "CUDA_VISIBLE_DEVICES=1"})),
            "1 isolate:no_gpu");
}

TEST(Check, ASlowCardIsIsolatedUnlessItIsShared) {
  EXPECT_EQ(outcome_of(check({}, {trouble("slow")})), "1 isolate:slow");
  EXPECT_EQ(outcome_of(check({}, {trouble("slow"), readings("other_processes=1")})),
            "0 monitor:slow monitor:other_process");
  const Ran unknown = check({}, {trouble("no_peak")});
  EXPECT_THAT(unknown.out, HasSubstr("undecided (not judged: memory_speed)"));
  EXPECT_EQ(unknown.exit_code, 0);
  EXPECT_EQ(check({"--strict"}, {trouble("no_peak")}).exit_code, 5);
}

TEST(Check, HoldsTheCardsToEachOther) {
  const std::vector<Words> cases = {{"even", "0"},
                                    {"slow", "1 isolate:slow"},
                                    {"unlucky", "0"},
                                    {"clock_setting", "0 monitor:slow"},
                                    {"power_cap", "0 monitor:slow"},
                                    {"low_clock", "1 isolate:slow"}};
  for (const Words& one : cases)
    EXPECT_EQ(outcome_of(check({}, {two_cards, "ASSAY_FAKE_RATE=" + one[0]})), one[1]) << one[0];
}

TEST(Check, ACardThatAnotherJobHasTakenIsUndecided) {
  const Ran held = check({"--fabric"}, {two_cards, "ASSAY_FAKE_CLOSED=taken"});
  EXPECT_EQ(outcome_of(held), "5 monitor:other_process");
  EXPECT_THAT(held.err, HasSubstr("another process holds the card"));
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_CLOSED=taken", readings("ecc_errors=1")})),
            "1 reset:ecc monitor:other_process");
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_CLOSED=broken"})), "1 reset:failed");
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_RATE=filled"})), "5");
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_RATE=error"})), "1 reset:failed");
}

TEST(Check, AnAbortIsExcusedOnlyIfAnotherJobHadFilledTheCard) {
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_VENDOR=amd", "ASSAY_FAKE_CLOSED=taken"})), "5");
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_VENDOR=amd", "ASSAY_FAKE_CLOSED=broken"})), "1 reset:failed");
}

TEST(Check, NamesTheMultiprocessorAndTheUnit) {
  const Ran ran = check({"--inject", "shuffles:6"}, {two_cards});
  EXPECT_EQ(outcome_of(ran), "1 isolate:wrong");
  EXPECT_THAT(ran.out,
              HasSubstr("GPU 0: isolate (wrong): multiprocessor 6 gives wrong results in shuffles;"));
  EXPECT_THAT(ran.out, HasSubstr("GPU 1: healthy"));
  EXPECT_THAT(check({}, {trouble("all_wrong")}).out,
              HasSubstr("most multiprocessors give wrong results in matrix_f16"));
  EXPECT_THAT(check({}, {trouble("no_model")}).out, HasSubstr("healthy (not judged: matrix_model)"));
}

TEST(Check, AnInjectionThatCannotLandIsNoPass) {
  for (const char* place : {"fp32:8", "matrix_fp8:0"}) {
    const Ran ran = check({"--inject", place});
    EXPECT_EQ(ran.exit_code, 5);
    EXPECT_THAT(ran.err, HasSubstr("no such unit or multiprocessor"));
  }
}

TEST(Check, NamesAMultiprocessorThatIsAlwaysSlow) {
  EXPECT_THAT(check({}, {trouble("slow_multiprocessor")}).out,
              HasSubstr("isolate (slow_multiprocessor): multiprocessor 3 takes up to 1.20 times as long"));
  EXPECT_EQ(outcome_of(check({}, {trouble("uneven_multiprocessors")})), "0");
}

TEST(Check, ProvesThatEachMultiprocessorRan) {
  EXPECT_THAT(check({}, {trouble("shy_multiprocessor")}).out, HasSubstr("healthy; 8 multiprocessors agree"));
  const Ran ran = check({}, {trouble("absent_multiprocessor")});
  EXPECT_EQ(outcome_of(ran), "5");
  EXPECT_THAT(ran.err, HasSubstr("Only 7 of the 8 multiprocessors"));
}

TEST(Check, ADeadCardCostsTheOthersNothing) {
  const Ran lost = check({}, {two_cards, trouble("lost_card")});
  EXPECT_EQ(outcome_of(lost), "1 reset:failed");
  const Ran hung = check({"--timeout", "4"}, {two_cards, trouble("hung_card")});
  EXPECT_EQ(hung.exit_code, 1);
  for (const Ran* ran : {&lost, &hung})
    EXPECT_THAT(ran->out, ContainsRegex("GPU 0: healthy.*GPU 1: reset .failed"));
  EXPECT_EQ(outcome_of(check({}, {"ASSAY_FAKE_MACHINE=no_device"})), "3 isolate:no_gpu");
  EXPECT_EQ(outcome_of(check({}, {trouble("bad_memory")})), "1 isolate:wrong");
}

TEST(Burn, JudgesTheLastingRateTheHeatAndTheClock) {
  const std::vector<Words> cases = {{"none", "0"},
                                    {"power_capped", "0"},
                                    {"warm", "0 monitor:throttled"},
                                    {"overheated", "1 isolate:throttled"},
                                    {"hot", "1 isolate:hot"},
                                    {"low_clock", "1 isolate:slow"},
                                    {"slow_burn", "1 isolate:slow"},
                                    {"fading", "1 isolate:slow"},
                                    {"wrong_when_hot", "1 isolate:wrong"},
                                    {"bad_memory", "1 isolate:wrong"}};
  for (const Words& one : cases)
    EXPECT_EQ(outcome_of(check({"--burn", "12"}, {trouble(one[0])})), one[1]) << one[0];
}

TEST(Burn, IsUndecidedBesideAProcessThatTheDriverDoesNotList) {
  for (const char* neighbour : {"hidden_neighbour", "neighbour_under_mps"}) {
    const Ran ran = check({"--burn", "12", "--strict"}, {trouble(neighbour)});
    EXPECT_EQ(outcome_of(ran), "5") << neighbour;
    EXPECT_THAT(ran.out, HasSubstr("undecided (not judged: tensor_speed)"));
  }
}

TEST(Burn, SaysWhenItMissedThePowerLimit) {
  const auto at_limit = [](const std::string& watts) {
    return check({"--burn", "1"},
                 {readings("power_limit_watts=" + watts + ",default_power_limit_watts=" + watts)})
        .out;
  };
  EXPECT_THAT(at_limit("315"), ContainsRegex("healthy; .* Burn [0-9.]+ TFLOP/s at 300 W"));
  EXPECT_THAT(at_limit("316"), HasSubstr("healthy (not judged: full_power)"));
}

TEST(Fabric, JudgesThePairsAndTheAllReduce) {
  const std::vector<Words> cases = {{"none", "0"},
                                    {"slow_pair", "1 isolate:fabric"},
                                    {"slow_all_reduce", "1 isolate:fabric"},
                                    {"nccl_limited", "0 monitor:fabric"},
                                    {"wrong_sum", "1 isolate:wrong"},
                                    {"no_nccl", "5"},
                                    {"nccl_fails", "5"},
                                    {"lost_in_nccl", "1 reset:failed"},
                                    {"xid_in_copies", "1 isolate:xid isolate:xid"}};
  for (const Words& one : cases)
    EXPECT_EQ(outcome_of(check({"--fabric"}, {two_cards, trouble(one[0])})), one[1]) << one[0];
  EXPECT_EQ(outcome_of(check({"--fabric", "--timeout", "4"}, {two_cards, trouble("one_rank_fails")})), "5");
  EXPECT_EQ(outcome_of(check({"--fabric", "--timeout", "4"}, {two_cards, trouble("one_rank_dies")})),
            "1 reset:failed");
  for (const char* slow : {"slow_pair", "slow_all_reduce"})
    EXPECT_EQ(outcome_of(check({"--fabric"}, {two_cards, trouble(slow), readings("other_processes=1")})),
              "0 monitor:other_process monitor:other_process monitor:fabric");
  EXPECT_EQ(outcome_of(check({"--fabric"}, {readings("xids=74")})), "1 isolate:xid");
  expect_refusal(check({"--fabric", "--device", "0"}), 2, "needs all the cards");
}

TEST(Policy, HoldsANodeToEachKey) {
  const std::string met =
      "cards = 1\nmodel = ['H100', 'fake gpu']\ndriver = '580'\nvbios = '96.00.01'\nnvlinks = 0\npcie_width "
      "= 16\n"
      "pcie_generation = 5\nnodes = 64\n[most]\ntemperature_celsius = 40\n[least]\n'DRAM read' = 900";
  EXPECT_EQ(outcome_of(check_with(met)), "0");
  const std::string unmet =
      "cards = 8\nmodel = 'Fak'\ndriver = '58'\nvbios = '96.00.02'\nnvlinks = 18\npcie_width = 32\n"
      "pcie_generation = 6\n[most]\ntemperature_celsius = 39\n[least]\n'DRAM read' = 960";
  EXPECT_EQ(
      outcome_of(check_with(unmet)),
      "1 isolate:card_count isolate:model isolate:driver isolate:vbios isolate:nvlink isolate:pcie_width "
      "isolate:pcie_generation isolate:hot isolate:slow");
}

TEST(Policy, TakesThePlaceOfTheUsualRule) {
  EXPECT_EQ(outcome_of(check_with("pcie_width = 8\n[most]\nremapped_rows = 400\n[actions]\nmig = 'reset'",
                                  {readings("pcie_width=8,remapped_rows=340,mig=1")})),
            "1 reset:mig");
}

TEST(Policy, ARuleThatCannotBeAppliedIsNoPass) {
  EXPECT_EQ(outcome_of(check_with("[least]\n'DRAM raed' = 1")), "5");
  EXPECT_EQ(outcome_of(check_with("nvlinks = 18", {"ASSAY_FAKE_MACHINE=one,no_sensors"})), "5");
}

TEST(Policy, ALowRateOfASharedCardIsOnlyMonitored) {
  EXPECT_EQ(outcome_of(check_with("[least]\n'DRAM read' = 960", {readings("other_processes=1")})),
            "0 monitor:other_process monitor:slow");
}

TEST(Policy, CountsTheCardsThatARunDidNotSee) {
  const std::string no_nvml = "ASSAY_FAKE_MACHINE=one,no_sensors";
  // What `check` exits with, and then `merge --strict` with the hosts to drain.
  const auto outcomes = [](const Words& environment) {
    const Sandbox folder;
    folder.write("policy", "cards = 8");
    folder.write("node.json", check({}, environment).file.dump());
    const Outcome merge = folder.run({sibling_program("assay_fake"), "merge", "node.json", "-o", "fleet.json",
                                      "--expect", "policy", "--drain", "hosts", "--strict"});
    return outcome_of(check_with("cards = 8", environment)) + ", " + std::to_string(merge.exit_code) +
           (folder.read("hosts").empty() ? "" : " drained");
  };
  const std::string too_few = "1 isolate:card_count, 1 drained";
  EXPECT_EQ(outcomes({readings("cards_in_machine=8"), "CUDA_VISIBLE_DEVICES=3"}), "0, 0");
  EXPECT_EQ(outcomes({readings("cards_in_machine=7"), "CUDA_VISIBLE_DEVICES=3"}), too_few);
  EXPECT_EQ(outcomes({no_nvml, "ROCR_VISIBLE_DEVICES=3"}), "5, 5");
  EXPECT_EQ(outcomes({no_nvml}), too_few);
  EXPECT_EQ(outcomes({"NVIDIA_VISIBLE_DEVICES=3"}), "5, 5");
  EXPECT_EQ(outcomes({"NVIDIA_VISIBLE_DEVICES=all"}), too_few);
  EXPECT_EQ(outcomes({"NVIDIA_VISIBLE_DEVICES=void"}), "5, 5");
  for (const char* container :
       {"NVIDIA_VISIBLE_DEVICES=", "NVIDIA_VISIBLE_DEVICES=3", "NVIDIA_VISIBLE_DEVICES=void"}) {
    EXPECT_EQ(outcomes({readings("cards_in_machine=8,hidden_cards=7"), container}), "0, 0") << container;
    EXPECT_EQ(outcomes({readings("cards_in_machine=7,hidden_cards=6"), container}), too_few) << container;
  }
}

TEST(Policy, ASliceIsNotHeldToAWholeCardsLinksOrRates) {
  EXPECT_EQ(outcome_of(check_with("nvlinks = 18", {readings("mig=1")})), "0 monitor:mig");
  EXPECT_EQ(outcome_of(check_with("[least]\n'DRAM read' = 960", {readings("mig=1")})), "5 monitor:mig");
}

TEST(Policy, ReadsTextThatWasCopiedFromAPage) {
  EXPECT_EQ(
      outcome_of(check_with("cards\u00a0= 1\nmodel = 'Fake\u00a0 GPU'\n[least]\n'DRAM\u00a0read' = 900")),
      "0");
}

TEST(Policy, AWaiverCoversOnlyWhatItNames) {
  const auto waived = [](const std::string& keys) {
    return check_with("[[waiver]]\nkind = 'pcie_width'\nreason = \"Ticket #7, José\" # soon\n" + keys,
                      {two_cards, readings("pcie_width=4")});
  };
  const Ran all = waived("until = 9999-12-31\nnode = '" + os::host_name() + "'");
  EXPECT_EQ(outcome_of(all), "0");
  EXPECT_THAT(all.out, HasSubstr("healthy (waived: pcie_width)"));
  EXPECT_EQ(all.file["health"]["waived"][0]["waiver"], "Ticket #7, José");
  for (const char* card : {"card = '00000000:02:00.0'", "card = '02:00.0'", "card = 'GPU-fake-1'",
                           "card = 'FAKE-1'", "card = 1001"})
    EXPECT_THAT(waived(card).out, ContainsRegex("GPU 0: isolate.*GPU 1: healthy")) << card;
  for (const char* keys : {"until = 2020-01-01", "node = 'another'"})
    EXPECT_THAT(waived(keys).out, Not(HasSubstr("healthy")));
}

TEST(Policy, AMistakeIsRefusedBeforeAnyWork) {
  const std::vector<Words> cases = {{"\ncard = 8", "policy.toml:2: unknown key 'card'; did you mean cards"},
                                    {"driver = 580.10", "a name in quotes"},
                                    {"cards = [8]", "a number or a string"},
                                    {"nodes = ['node[01-64]']", "write each one out"},
                                    {"driver = '580.*'", "write each one out"},
                                    {"[[waiver]]\nnode = 'a b'", "write each one out"},
                                    {"model = 'A100\u2013SXM4'", "not ASCII"},
                                    {"[least]\n'DRAM read' = '3TiB'", "the number alone"},
                                    {"# nothing", "expects nothing"},
                                    {"[most]\ncards = 8", "unknown reading 'cards'"},
                                    {"[limits]", "unknown table 'limits'"},
                                    {"[actions]\nmig = 'ignore'", "policy.toml:2: "},
                                    {"[[waiver]]\nkind = 'mig'", "needs a kind and a reason"},
                                    {"[[waiver]]\ncard = 1", "an index changes with the job"},
                                    {"[[waiver]]\nkind = 'pcie'", "unknown kind of finding"},
                                    {"[[waiver]]\nuntil = '31/01/2027'", "a date with no quotes"}};
  for (const Words& one : cases) expect_refusal(check_with(one[0]), 2, one[1]);
  EXPECT_THAT(outcome_of(check({"--expect", ASSAY_SOURCE_DIR "/deploy/policy.toml"})),
              HasSubstr("1 isolate:card_count"));
}

TEST(Check, CompareShowsTheCountersThatGrew) {
  const Sandbox folder;
  folder.write("old.json", check({}, {readings("corrected_errors=5,pcie_replays=9")}).file.dump());
  folder.write("new.json", check({}, {readings("corrected_errors=70,pcie_replays=2")}).file.dump());
  const Outcome outcome =
      folder.run({sibling_program("assay_fake"), "compare", "old.json", "new.json"}, {"COLUMNS=200"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("device 0: corrected_errors 5 -> 70.\n"));
  EXPECT_THAT(outcome.out, HasSubstr("have grown since: pcie_replays 9 -> 2.\n"));
}

TEST(Check, AMergeWritesTheHostsToDrain) {
  const Sandbox folder;
  for (const Words& node : {Words{"a", "mig=0"}, {"b", "ecc_errors=1"}, {"c", "corrected_errors=20000"}}) {
    nlohmann::json file = check({}, {readings(node[1])}).file;
    file["context"]["host"] = node[0];
    folder.write(node[0] + ".json", file.dump());
  }
  const auto merge = [&](const Words& more) {
    Words command = {
        sibling_program("assay_fake"), "merge", "a.json", "b.json", "c.json", "-o", "fleet.json"};
    command.insert(command.end(), more.begin(), more.end());
    return folder.run(command).exit_code;
  };
  EXPECT_EQ(merge({"--drain", "hosts"}), 0);
  EXPECT_EQ(folder.read("hosts"), "b\n");
  folder.write("policy",
               "nodes = ['a', 'b', 'c', 'd']\n[most]\ncorrected_errors = 100\n[[waiver]]\nkind = "
               "'ecc'\nreason = 'known'");
  EXPECT_EQ(merge({"--drain", "hosts", "--expect", "policy"}), 1);
  EXPECT_EQ(folder.read("hosts"), "c\nd\n");
  for (const char* path : {"a.json", "fleet.json", "policy"})
    EXPECT_EQ(merge({"--drain", path, "--expect", "policy"}), 2) << path;
}

}  // namespace
}  // namespace assay::test
