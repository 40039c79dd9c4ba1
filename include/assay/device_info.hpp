#pragma once

#include <cstddef>
#include <string>

namespace assay {

// Theoretical limits at the highest clock; 0 where unknown. Arithmetic leaves out the tensor cores, and
// counts a multiply-add as two operations.
struct Peaks {
  double bandwidth = 0;  // GB/s
  double f16 = 0;        // TFLOP/s, as are the rest
  double bf16 = 0;
  double f32 = 0;
  double f64 = 0;
  double i32 = 0;
};

struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string uuid;
  std::string pci_bus_id;
  std::string backend;       // "cuda" or "hip"
  std::string architecture;  // "sm_90", "gfx90a"
  std::string driver;
  std::string runtime;
  int multiprocessors = 0;
  int warp_size = 0;
  int max_threads_per_block = 0;
  int max_threads_per_multiprocessor = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  double clock_mhz = 0;
  double memory_clock_mhz = 0;
  Peaks peaks;
  std::string host;  // only where cards of several machines stand together
};

}  // namespace assay
