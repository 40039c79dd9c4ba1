#include <algorithm>

#include "accuracy/bounds.hpp"
#include "cli/campaign.hpp"
#include "cli/tasks.hpp"
#include "harness/words.hpp"
#include "os/terminal.hpp"
#include "report/console.hpp"
#include "report/streams.hpp"
#include "result/text.hpp"

namespace assay::cli {
namespace {

using accuracy::Function;
using accuracy::Provider;

struct MathRequest {
  std::vector<const Function*> functions;
  std::vector<const Provider*> providers;
  accuracy::SweepSettings settings;
  bool exhaustive = false;
  bool list = false;
  CommonFlags common;
};

template <class T>
void add_once(std::vector<const T*>& items, const T* item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

void declare(harness::Flags& flags, MathRequest& request) {
  accuracy::SweepSettings& settings = request.settings;
  flags.add_positionals("FUNCTION", "Such as expf or sincosf, or all (the default)", [&](const auto& text) {
    for (const auto& name : harness::split_list(text)) {
      for (const auto* function : accuracy::functions_named(name)) add_once(request.functions, function);
    }
  });
  flags.add_repeatable("--provider", "A,B", "The libraries to test (default: the GPU's, or else the host's)",
                       [&](const auto& text) {
                         for (const auto& name : harness::split_list(text))
                           add_once(request.providers, &accuracy::provider_named(name));
                       });
  flags.add("--type", "f32", "The number format", [](const auto& text) {
    for (const auto& type : harness::split_list(text)) harness::parse_choice(type, {"f32", "all"});
  });
  flags.add("--range", "LO:HI", "Only these inputs, both ends included",
            [&](const auto& text) { settings.range = accuracy::InputRange::parse(text); });
  flags.add_switch("--exhaustive", "Every input (the default on a GPU)", request.exhaustive);
  flags.add("--samples", "N",
            formatted("A stratified sample (the host's default is {})", accuracy::default_host_samples),
            [&](const auto& text) { settings.samples = harness::parse_integer(text, 1); });
  flags.add("--seed", "N", "Seed of the sample (default 42)",
            [&](const auto& text) { settings.seed = harness::parse_integer(text, 0); });
  flags.add("--bounds", "opencl|cuda|cr|ULPS", "What to hold the functions to (default opencl)",
            [&](const auto& text) {
              accuracy::bound_for(accuracy::all_functions().front(), text);
              settings.bounds = text;
            });
  flags.add_switch("--list", "Print the functions and the providers, and exit", request.list);
  request.common.declare(flags);
}

void print_list(const std::vector<const Function*>& functions) {
  using report::Align;
  report::Table rows{"Functions, and their bounds in ULP",
                     {{"function", Align::left}, {"type", Align::left}, {"opencl"}, {"cuda"}}};
  for (const auto* function : functions) {
    rows.rows.push_back({{function->name},
                         {"f32"},
                         {formatted("{}", function->opencl_bound)},
                         {formatted("{}", function->cuda_bound)}});
  }
  report::Table providers{"Providers",
                          {{"provider", Align::left}, {"library", Align::left}, {"version", Align::left}}};
  for (const auto& provider : accuracy::all_providers()) {
    providers.rows.push_back({{provider.name},
                              {provider.description},
                              {provider.open ? provider.version() : "not in this build"}});
  }
  report::print(report::console_text({rows, providers}, os::terminal_of(stdout)));
}

// What was asked for by name and cannot run makes the exit code 3: at once, if nothing else is left.
void note_missing_providers(const std::vector<const Provider*>& providers,
                            const std::vector<DeviceInfo>& gpus, Campaign& campaign) {
  std::vector<std::string> obstacles;
  for (const auto* provider : providers) {
    const std::string reason = why_it_cannot_run(*provider, gpus, campaign.no_gpu_reason());
    if (!reason.empty()) obstacles.push_back(provider->name + " cannot run: " + reason);
  }
  if (obstacles.size() == providers.size()) throw Fatal(ExitCode::no_device, obstacles.front());
  if (!obstacles.empty()) campaign.note_shortfall();
}

}  // namespace

ExitCode math(const Invocation& invocation) {
  MathRequest request;
  harness::Flags flags("assay math",
                       "Finds the worst error of math functions, in units in the last place (ULP).");
  declare(flags, request);
  if (!flags.parse(invocation.arguments)) return ExitCode::passed;
  if (request.exhaustive && request.settings.samples)
    throw UsageError("--exhaustive and --samples exclude each other");
  if (request.exhaustive) request.settings.samples = accuracy::every_input;
  if (request.functions.empty()) request.functions = accuracy::functions_named("all");
  if (request.list) {
    print_list(request.functions);
    return ExitCode::passed;
  }

  Campaign campaign(invocation, request.common);
  std::vector<const Provider*>& providers = request.providers;
  const bool wants_gpu = providers.empty() || std::any_of(providers.begin(), providers.end(),
                                                          [](const auto* p) { return p->on_gpu(); });
  if (!wants_gpu && request.common.names_a_device())
    throw UsageError("--device has no effect on a provider of the host");
  if (request.functions.size() < accuracy::all_functions().size()) campaign.forbid_skips();
  const std::vector<DeviceInfo> gpus = wants_gpu ? campaign.find_gpus() : std::vector<DeviceInfo>();
  if (providers.empty() && gpus.empty()) campaign.fall_back_to_host();
  if (providers.empty()) providers = {&default_provider(gpus)};
  note_missing_providers(providers, gpus, campaign);

  Stages stages;
  for (const auto* provider : providers)
    add_sweeps(stages, request.functions, *provider, request.settings, gpus, campaign.no_gpu_reason());
  return campaign.run(stages);
}

}  // namespace assay::cli
