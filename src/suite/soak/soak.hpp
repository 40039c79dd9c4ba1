// The pattern test, which only a soak runs. It is kept out of the registry, so that nothing else lists it.
#pragma once

namespace assay {
class Case;
}

namespace assay::suite {

inline constexpr const char* pattern_test_name = "MemoryPatterns";

// Set before main, in a program that has the test.
inline void (*pattern_test)(Case&) = nullptr;

}  // namespace assay::suite
