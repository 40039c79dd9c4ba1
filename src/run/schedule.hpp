#pragma once

#include <functional>
#include <vector>

#include "run/progress.hpp"
#include "run/stage.hpp"
#include "run/supervisor.hpp"

namespace assay::runner {

// Runs the stages in order, under a progress bar. `on_record` gets the points of sweeps too, and `on_wait` is
// called many times a second while a task runs.
void run_stages(const std::vector<Stage>& stages, Supervisor& supervisor, Shown shown,
                const std::function<void(const Record&)>& on_record, const std::function<void()>& on_wait);

}  // namespace assay::runner
