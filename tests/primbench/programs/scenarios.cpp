// Several Primbench programs in one. The first argument chooses, and the rest go to the executor.
#include "primbench/programs/benchmark.hpp"

namespace {

namespace fake = assay::fake;
using primbench::executor;
using primbench::json;
using primbench::state;

void three(int argc, char** argv) {
  executor program(argc, argv);
  for (const char* type : {"u8", "u16", "f32"}) queue(type);
  program.run();
}

// --metas takes words such as "copy:type=f32", "copy:" or ":type=f32".
void metas(int argc, char** argv) {
  executor program(argc, argv);
  for (const auto& word : program.get<std::vector<std::string>>("metas", {}, "")) {
    const auto colon = word.find(':');
    const auto equals = word.rfind('=');
    json meta;
    if (colon > 0) meta.add("algo", word.substr(0, colon));
    if (equals != std::string::npos)
      meta.add(word.substr(colon + 1, equals - colon - 1), word.substr(equals + 1));
    executor::queue<Benchmark>(meta, copy);
  }
  program.run();
}

void custom_flags(int argc, char** argv) {
  primbench::settings settings;
  settings.size = 4096;
  settings.seed = 7;
  settings.custom_args["preset"] = 2.5;
  settings.custom_args["offset"] = 3;
  executor program(argc, argv, settings);
  std::cout << "host=" << program.get<bool>("host", false, "Run on the host")
            << " offset=" << program.get<std::size_t>("offset", 0, "Where to start")
            << " shift=" << program.get<std::int16_t>("shift", -1, "")
            << " scale=" << program.get<float>("scale", 0.5F, "")
            << " timer=" << program.get<std::string>("timer", "own", "") << " lambda=";
  for (const double lambda : program.get<std::vector<double>>("lambda", {10.0}, "Means"))
    std::cout << lambda << ";";
  std::cout << " again=" << program.get<int>("shift", -1, "") << "\n";
  queue("a", [](state& s) { std::cout << "size=" << s.size << " seed=" << s.seed << "\n"; });
  program.run();
}

void bad_flag_name(int argc, char** argv) { executor(argc, argv).get<int>("a,b", 0, ""); }

void bad_settings(int argc, char** argv) {
  primbench::settings settings;
  settings.noise_tolerance_percent = NAN;
  const executor program(argc, argv, settings);
}

// Prints what ran, in order.
void order(int argc, char** argv) {
  fake::machine().keeps_log = true;
  executor program(argc, argv);
  const bool tests = !program.get<bool>("untested", false, "");
  queue("a", [&](state& s) {
    s.run_before_every_iteration([] {
      fake::launch("reset", 500);
      fake::synchronize();
    });
    s.set_items(1);
    if (tests) {
      s.test([] { fake::launch("replaced", 1); });
      s.test([] {
        const fake::Counters& so_far = fake::counters();
        std::cout << "test: finished=" << so_far.launches << " holds=" << so_far.holds << "\n";
        fake::launch("test", 1);
        fake::synchronize();
      });
    }
    s.run([] { fake::launch("kernel", 1000); });
  });
  program.run();
  for (const auto& name : fake::counters().log) {
    if (name != "load" && name != "mark" && name != "hold") std::cout << name << " ";
  }
}

// One kernel on a machine that the flags describe. Leaves the simulator's counters in a file.
void kernel(int argc, char** argv, primbench::flags::flag_set flags) {
  executor program(argc, argv, {}, flags);
  const auto microseconds = program.get<double>("us", 1000, "");
  const bool on_host = program.get<bool>("host", false, "");
  if (program.get<bool>("neighbour", false, "")) fake::machine().other_process = {2000, 2000};
  const bool waits = program.get<bool>("waits", false, "");
  const bool pins = program.get<bool>("pins", false, "");
  const bool strays = program.get<bool>("strays", false, "");
  const auto reset_seconds = program.get<double>("reset-secs", 0, "");
  fake::Machine& machine = fake::machine();
  machine.noise = program.get<double>("jitter", 0, "");
  machine.idle_celsius = program.get<double>("idle-celsius", machine.idle_celsius, "");
  machine.loaded_celsius = program.get<double>("loaded-celsius", machine.loaded_celsius, "");
  machine.kernel_without_times = "elsewhere";
  fake::Launch launch{"kernel", microseconds, nullptr, 0, pins ? &machine : nullptr, microseconds / 2};
  fake::Launch elsewhere{"elsewhere", 1};
  elsewhere.device = 1;
  launch.effect = [&] {
    if (pins && fake::counters().launches > 1)
      fake::pin_in_cache(&machine);  // after the engine has asked the device
  };
  const auto body = [&](state& s) {
    s.set_items(1);
    if (reset_seconds > 0) s.run_before_every_iteration([&] { fake::spend(reset_seconds); });
    s.run([&] {
      on_host ? fake::spend(microseconds / 1e6) : fake::launch(launch);
      if (strays) fake::launch(elsewhere);
      if (waits) fake::synchronize();
    });
  };
  for (const auto& type : program.get<std::vector<std::string>>("types", {"a"}, "")) queue(type, body);
  program.run();
  const fake::Counters& counters = fake::counters();
  std::ofstream("counters.json") << json{}
                                        .add("launches", counters.launches)
                                        .add("flushes", counters.flushes)
                                        .add("holds", counters.holds)
                                        .add("cache_bytes", counters.cache_bytes)
                                        .add("seconds", fake::seconds())
                                        .serialize();
}

void twice(int argc, char** argv) {
  executor program(argc, argv);
  std::cout << "before=" << program.get_last_bytes_per_second() << "\n";
  queue("first", [](state& s) {
    copy(s);
    std::cout << "state=" << s.get_last_bytes_per_second() << "\n";
  });
  program.run();
  std::cout << "after=" << program.get_last_bytes_per_second() << "\n";
  queue("second");
  program.run();
}

void streams(int argc, char** argv) {
  int stand_in = 0;
  auto* const mine = reinterpret_cast<primbench::stream_t>(&stand_in);
  for (const primbench::stream_t given : {primbench::default_stream, mine}) {  // NOLINT(misc-misplaced-const)
    executor program(argc, argv, {}, primbench::flags::none, given);
    queue("a", [&](state& s) {
      std::cout << "null=" << (s.stream == nullptr) << " mine=" << (s.stream == mine) << "\n";
    });
    program.run();
  }
}

const std::map<std::string, void (*)(int, char**)> scenarios = {
    {"three", three},
    {"metas", metas},
    {"steps", run_steps},
    {"custom-flags", custom_flags},
    {"bad-flag-name", bad_flag_name},
    {"bad-settings", bad_settings},
    {"order", order},
    {"kernel", [](int argc, char** argv) { kernel(argc, argv, primbench::flags::none); }},
    {"sync-kernel",
     [](int argc, char** argv) { kernel(argc, argv, primbench::flags::none | primbench::flags::sync); }},
    {"twice", twice},
    {"streams", streams},
};

}  // namespace

int main(int argc, char** argv) { scenarios.at(argv[1])(argc - 1, argv + 1); }
