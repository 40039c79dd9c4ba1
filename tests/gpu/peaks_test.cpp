// The table of peaks, against the figures on the vendors' data sheets.
#include "gpu/peaks.hpp"

#include <gtest/gtest.h>

namespace assay::gpu {
namespace {

DeviceInfo card(const char* architecture, int multiprocessors, double clock_mhz, double memory_clock_mhz) {
  DeviceInfo device;
  device.architecture = architecture;
  device.multiprocessors = multiprocessors;
  device.clock_mhz = clock_mhz;
  device.memory_clock_mhz = memory_clock_mhz;
  return device;
}

TEST(Peaks, AreThoseOfTheDataSheets) {
  struct Sheet {
    DeviceInfo device;
    int bus_bits;
    double bandwidth, f32, f64;
  };
  for (const Sheet& sheet :
       {Sheet{card("sm_75", 40, 1590, 5001), 256, 320, 8.1, 0.254},         // T4
        Sheet{card("sm_80", 108, 1410, 1215), 5120, 1555, 19.5, 9.7},       // A100
        Sheet{card("sm_86", 82, 1695, 9751), 384, 936, 35.6, 0.556},        // RTX 3090
        Sheet{card("sm_89", 128, 2520, 10501), 384, 1008, 82.6, 1.29},      // RTX 4090
        Sheet{card("sm_90", 132, 1980, 2619), 5120, 3350, 67, 33.5},        // H100
        Sheet{card("sm_120", 170, 2407, 14001), 512, 1792, 104.8, 1.64},    // RTX 5090
        Sheet{card("gfx90a", 104, 1700, 1600), 4096, 1638, 45.3, 22.6}}) {  // MI210, packed
    const Peaks peaks = peaks_of(sheet.device, sheet.bus_bits);
    EXPECT_NEAR(peaks.bandwidth / sheet.bandwidth, 1, 0.01) << sheet.device.architecture;
    EXPECT_NEAR(peaks.f32 / sheet.f32, 1, 0.01) << sheet.device.architecture;
    EXPECT_NEAR(peaks.f64 / sheet.f64, 1, 0.01) << sheet.device.architecture;
  }
}

TEST(Peaks, AnUnknownCardHasNone) {
  const Peaks peaks = peaks_of(card("sm_900", 132, 1980, 2619), 5120);
  EXPECT_EQ(peaks.bandwidth, 0);
  EXPECT_EQ(peaks.f32, 0);
}

}  // namespace
}  // namespace assay::gpu
