// A steady load at the power limit. In every block half of the warps multiply matrices, and the others run
// the memory patterns. Each launch is voted on, and the other units take their turns at the vote in between.
#include <algorithm>
#include <cmath>
#include <deque>

#include "base/text.hpp"
#include "gpu/health.hpp"
#include "measure/timing/neighbours.hpp"
#include "suite/check/screening.hpp"
#include "suite/endurance/timeline.hpp"

namespace assay::suite {
namespace {

constexpr int launch_length = 32;    // a few milliseconds
constexpr int launches_a_seed = 16;  // the host takes about as long as a launch to work out its answer
constexpr int launches_between_votes =
    4;  // so the load never lets up for more than a fraction of a millisecond
constexpr double seconds_between_readings = 0.1;
constexpr double seconds_to_settle = 2;
constexpr double least_share_of_limit = 0.95;
constexpr double least_share_of_early_rate = 0.85;
constexpr double least_share_of_peak = 0.45;  // at the clock that the card ran at; an H200 reaches 0.63

// All but a margin for the driver. A card that shares the host's memory must leave the host some too.
std::size_t nearly_all(std::size_t free_bytes) {
  return free_bytes - std::max(free_bytes / 50, std::min(free_bytes / 8, std::size_t{256} << 20U));
}

void add_condition(Record& record, const char* name, std::optional<double> value, const char* unit) {
  if (value) record.metrics.push_back({name, *value, unit, std::nullopt, "", Metric::Role::condition});
}

class Burn {
 public:
  explicit Burn(const NodeTestRun& run)
      : run_(run),
        device_(run.session.device()),
        seed_(run.setting<std::uint64_t>("seed", 0)),
        seconds_(run.setting("seconds", 1.0)),
        kernels_(open_kernels(device_)),
        vote_(*kernels_, device_.info()),
        unit_(kernels_->has(Unit::matrix_f16) ? Unit::matrix_f16 : Unit::fp32),
        timeline_(seconds_) {}

  Record run() {
    vote_.inject(injection_of(run_));
    vote_.hold(seed_);
    const gpu::Health health = gpu::read_health(device_.info());
    MemoryTest memory(device_.memory(), nearly_all(device_.memory().free_bytes()), seed_);
    if (!vote_.has_found_wrong()) load(memory);
    finish_cycle(memory, *kernels_);
    run_.on_record(vote_.record(node_test_subject(vote_name, device_.info().index)));
    run_.on_record(memory.record(node_test_subject(pattern_test_name, device_.info().index)));
    Record record = run_.subject;
    // In a soak no other reading is taken by this process.
    if (const auto xids = gpu::read_health(device_.info()).xids; xids && !xids->empty())
      record.metrics.push_back({"xids", *xids, ""});
    if (vote_.has_found_wrong() || memory.has_found_wrong()) {
      record.status = Status::skipped;
      record.message = formatted("it stopped at a wrong result after {:.0f} s", timeline_.seconds());
      return record;
    }
    describe(record);
    judge(record, health);
    return record;
  }

 private:
  double peak_tflops() const { return unit_ == Unit::fp32 ? 0 : device_.info().peaks.matrix_f16; }

  double flops_a_launch() const {
    constexpr double of_a_product =
        2.0 * product::side * product::side * 2 * product::line_words * product::passes;
    return (unit_ == Unit::fp32 ? 4.0 * Work::threads : of_a_product) *
           vote_.work_for(unit_, 0, launch_length).steps * device_.info().multiprocessors;
  }

  // At their peaks, the memory would take as long as the matrix units. Each byte is read and written.
  std::size_t bytes_a_launch() const {
    const double bytes = flops_a_launch() / (peak_tflops() * 1e12) * device_.info().peaks.bandwidth * 1e9 / 2;
    return std::isnormal(bytes) ? static_cast<std::size_t>(bytes) : std::size_t{256} << 20U;
  }

  Launch next_launch(MemoryTest& memory) {
    const std::uint64_t turn = launches_ / (launches_between_votes + 1);
    if (++launches_ % (launches_between_votes + 1) == 0)
      return {vote_.work_for(vote_.units()[turn % vote_.units().size()], gpu::random_bits(seed_ + 1, turn))};
    const std::uint64_t seed = gpu::random_bits(seed_ + 2, turn * launches_between_votes / launches_a_seed);
    return {vote_.work_for(unit_, seed, launch_length), 1, memory.next(bytes_a_launch())};
  }

  void load(MemoryTest& memory) {
    std::deque<Launch> queued;
    const double start = device_.seconds();
    const auto goes_on = [&] {
      return device_.seconds() - start < seconds_ && !vote_.has_found_wrong() && !memory.has_found_wrong();
    };
    double flops = 0;
    while (true) {
      while (goes_on() && queued.size() < Kernels::most_queued)
        kernels_->queue(queued.emplace_back(next_launch(memory)));
      if (queued.empty()) break;
      const Outcome outcome = kernels_->take();
      const double now = device_.seconds() - start;
      const Launch& launch = queued.front();
      vote_.count(launch, outcome.ballots);
      memory.count(launch.stretch, outcome.damage);
      if (launch.stretch.words > 0) {
        flops += flops_a_launch();
        ++loads_;
        bytes_ += 2.0 * static_cast<double>(launch.stretch.words * sizeof(std::uint64_t));
      }
      queued.pop_front();
      if (now - timeline_.seconds() >= seconds_between_readings || queued.empty())
        take_reading(now, std::exchange(flops, 0));
    }
  }

  void take_reading(double now, double flops) {
    gpu::Reading reading;
    if (gpu::Sensors* sensors = device_.sensors()) {
      reading = sensors->read();
      if (const auto watts = sensors->instant_watts()) reading.power_watts = watts;
    }
    timeline_.add(now, flops, reading);
    hottest_ = std::max(hottest_, reading.temperature_celsius);
    hottest_memory_ = std::max(hottest_memory_, gpu::read_memory_celsius(device_.info()));
    run_.on_progress(std::min(now / seconds_, 1.0));
  }

  // The later half counts, when the card is hot.
  std::optional<double> lasting(Timeline::Quantity quantity) const {
    return timeline_.mean(quantity, timeline_.seconds() / 2);
  }

  void describe(Record& record) const {
    constexpr double drift = 0.1;
    constexpr const char* reason = "chips of one model differ in their clock at the power limit";
    record.checked = true;
    record.timer = "host";
    const double tflops = lasting(Timeline::rate).value_or(0) / 1e12;
    const auto of_peak = peak_tflops() > 0 ? std::optional(tflops / peak_tflops()) : std::nullopt;
    const Metric figures[] = {
        {"time", flops_a_launch() / tflops / 1e6, "us", std::nullopt, "", Metric::Role::result, Better::lower,
         drift, reason},
        {"flops", tflops, "TFLOP/s", of_peak, of_peak ? "f16" : "", Metric::Role::rate, Better::higher},
        {"memory_traffic", bytes_ / static_cast<double>(loads_) * tflops * 1e3 / flops_a_launch(), "GB/s"},
        {"unit", to_string(unit_), ""},
        {"duration", timeline_.seconds(), "s"}};
    record.metrics.insert(record.metrics.begin(), std::begin(figures), std::end(figures));
    add_condition(record, "clock", lasting(Timeline::clock), "MHz");
    add_condition(record, "load_power", lasting(Timeline::power), "W");
    add_condition(record, "hottest", hottest_, "C");
    add_condition(record, "hottest_memory", hottest_memory_, "C");
    record.throttle_reasons = {timeline_.throttle_reasons().begin(), timeline_.throttle_reasons().end()};
    record.headline = {88, "Burn", "flops", Subsystem::tensor_cores, false, 0.85};
    record.plot = {PlotSpec::Type::heat_and_power};
    record.series = timeline_.sensor_series({{Timeline::clock, "Clock in the burn"},
                                             {Timeline::temperature, "Temperature in the burn"},
                                             {Timeline::power, "Power in the burn"},
                                             {Timeline::throttled, "Share of the time throttled"}});
    Series& rates = record.series.emplace_back(
        Series{"flops", timeline_.values(Timeline::rate), "TFLOP/s", "Rate in the burn"});
    for (double& rate : rates.values) rate /= 1e12;
  }

  // Returns why the lasting rate is too low, or an empty string.
  std::string shortfall(const Record& record, bool is_at_its_limit) const {
    const Metric& rate = *record.metric("flops");
    const double seconds = timeline_.seconds();
    const auto early = timeline_.mean(Timeline::rate, seconds_to_settle, seconds_to_settle + seconds / 8);
    const auto late = timeline_.mean(Timeline::rate, seconds * 3 / 4);
    if (seconds >= 4 * seconds_to_settle && early && late && *late < least_share_of_early_rate * *early)
      return formatted("its rate fell from {:.0f} to {:.0f} TFLOP/s during the burn", *early / 1e12,
                       *late / 1e12);
    const auto clock = lasting(Timeline::clock);
    if (!clock || device_.info().clock_mhz <= 0) return "";
    const double share_of_clock = *clock / device_.info().clock_mhz;
    // A small board's power limit can halve its clock.
    const bool is_by_design = is_at_its_limit || timeline_.throttle_reasons().count("clock_setting") > 0;
    if (share_of_clock < (is_by_design ? 0.25 : 0.5))
      return formatted("its clock was {:.0f} MHz in the burn, {:.0f}% of its highest", *clock,
                       100 * share_of_clock);
    // What the load reaches at a given clock is known only for this instruction.
    if (kernels_->matrix_instruction() == "wgmma" && rate.of_peak &&
        *rate.of_peak < least_share_of_peak * share_of_clock)
      return formatted("the burn ran at {}, {:.0f}% of the peak at its clock", rate.text(),
                       100 * *rate.of_peak / share_of_clock);
    return "";
  }

  // The driver does not list every process, as in a container.
  bool meets_other_work() const {
    measure::Neighbours neighbours(device_, true);
    neighbours.add_sample(seconds_ * 1e6, false);
    neighbours.look();
    // At a very low clock the probe is late by itself.
    if (lasting(Timeline::clock).value_or(HUGE_VAL) >= device_.info().clock_mhz / 2)
      neighbours.probe([this] { return device_.is_shared(); });
    return neighbours.disturbance().has_value();
  }

  void judge(Record& record, const gpu::Health& health) const {
    if (timeline_.met_trouble()) record.warn("throttled", timeline_.throttling().value_or(""));
    const auto watts = lasting(Timeline::power);
    const bool is_at_its_limit =
        watts && health.power_limit_watts && *watts >= least_share_of_limit * *health.power_limit_watts;
    if (watts && health.power_limit_watts) {
      add_condition(record, "of_power_limit", 100 * *watts / *health.power_limit_watts, "%");
      if (!is_at_its_limit)
        record.warn("below_power_limit",
                    formatted("The burn drew only {:.0f} W of {:.0f}.", *watts, *health.power_limit_watts));
    } else {
      record.warn("below_power_limit", "The burn's power, or its limit, could not be read.");
    }
    const std::string why =
        shortfall(record, is_at_its_limit || timeline_.throttle_reasons().count("power_cap") > 0);
    record.disturbed = health.other_processes.value_or(0) > 0 || meets_other_work();
    if (why.empty()) return;
    record.warn(record.disturbed ? "disturbed_burn" : "slow_burn",
                record.disturbed ? "With another process on the card, " + why + "." : why);
  }

  const NodeTestRun& run_;
  gpu::Device& device_;
  std::uint64_t seed_;
  double seconds_;
  std::unique_ptr<Kernels> kernels_;
  Vote vote_;
  Unit unit_;
  Timeline timeline_;
  std::uint64_t launches_ = 0;
  std::uint64_t loads_ = 0;  // the launches that were not only votes
  double bytes_ = 0;
  std::optional<double> hottest_;
  std::optional<double> hottest_memory_;
};

[[maybe_unused]] const bool is_added =
    add_node_test(burn_name, [](const NodeTestRun& run) { return Burn(run).run(); });

}  // namespace
}  // namespace assay::suite
