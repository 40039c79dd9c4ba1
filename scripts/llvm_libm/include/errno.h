// Stands in for a header that LLVM's own build generates. The math sources want only its constants.
#pragma once

#include "hdr/errno_macros.h"
