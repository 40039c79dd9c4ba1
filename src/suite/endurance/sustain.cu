#include <algorithm>
#include <cmath>
#include <string>
#include <thread>

#include "assay/record.hpp"
#include "base/os/signals.hpp"
#include "suite/common/launch.cuh"
#include "suite/endurance/sustain.hpp"

namespace assay::suite {
namespace {

constexpr double seconds_between_readings = 0.05;
constexpr double most_launches_queued = 256;  // a full queue would block the host
constexpr int trials = 5;
constexpr int launches_to_measure = 12;  // the time that the final measurement takes, counted in launches

// Spoils each word once it has been compared, so that a launch cannot pass on the answer of the one before.
__global__ void count_wrong_words(std::uint32_t* output, const std::uint32_t* expected, std::size_t words,
                                  unsigned long long* wrong) {
  for (std::size_t i = gpu::thread_index(); i < words; i += gpu::thread_count()) {
    if (output[i] != expected[i]) atomicAdd(wrong, 1ULL);
    output[i] = ~expected[i];
  }
}

gpu::Reading read_now(gpu::Sensors* sensors) {
  if (sensors == nullptr) return {};
  gpu::Reading reading = sensors->read();
  if (const auto watts = sensors->instant_watts()) reading.power_watts = watts;
  return reading;
}

}  // namespace

Timeline rest(gpu::Sensors& sensors, double seconds) {
  Timeline timeline(seconds);
  const Stopwatch watch{};
  do {
    os::throw_if_interrupted();
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(seconds_between_readings, seconds - watch.seconds())));
    const gpu::Reading reading = read_now(&sensors);
    timeline.add(watch.seconds(), 0, reading);
  } while (timeline.seconds() < seconds);
  return timeline;
}

Timeline sustain(Case& c, const Load& load, gpu::Sensors* sensors, double seconds) {
  const Stopwatch whole{};
  const auto wrong = c.scratch<unsigned long long>(1);
  const auto queue = [&](int launches) {
    for (int i = 0; i < launches; ++i) {
      load.launch();
      launch_plainly(c, count_wrong_words, static_cast<std::uint32_t*>(load.output),
                     static_cast<const std::uint32_t*>(load.expected), load.words, wrong.data());
    }
  };
  const auto time_one_launch = [&] {
    const Stopwatch watch{};
    queue(1);
    GPU_CALL(StreamSynchronize, c.stream());
    return watch.seconds();
  };
  // The first launch also loads the kernels, so the least of three is taken.
  const double launch_seconds = std::min({time_one_launch(), time_one_launch(), time_one_launch()});
  const double planned = seconds - whole.seconds() - launches_to_measure * launch_seconds;

  Timeline timeline(planned);
  unsigned long long wrong_words = 0;
  const Stopwatch watch{};
  do {
    os::throw_if_interrupted();
    const auto launches =
        static_cast<int>(std::clamp(seconds_between_readings / launch_seconds, 1.0, most_launches_queued));
    queue(launches);
    const gpu::Reading reading = read_now(sensors);  // taken while the launches run
    GPU_CALL(StreamSynchronize, c.stream());
    wrong_words = wrong.download().front();
    timeline.add(watch.seconds(), launches * load.work, reading);
  } while (wrong_words == 0 && timeline.seconds() + seconds_between_readings / 2 < planned);

  c.check([wrong_words, after = std::lround(timeline.seconds())] {
    return wrong_words == 0 ? ""
                            : std::to_string(wrong_words) + " results were wrong after " +
                                  std::to_string(after) + " s of load";
  });
  c.trials(trials);
  return timeline;
}

void add_sensor_series(Case& c, const Timeline& timeline, std::map<Timeline::Quantity, std::string> titles) {
  for (const Series& series : timeline.sensor_series(std::move(titles))) c.series(series);
}

}  // namespace assay::suite
