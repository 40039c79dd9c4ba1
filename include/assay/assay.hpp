// Everything that a benchmark file needs. Programs with their own main add <assay/run.hpp>.
#pragma once

#include "assay/benchmark.hpp"
#include "assay/case.hpp"
