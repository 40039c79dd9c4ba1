// The hardware's counters, and the driver's coarser view of the same units.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "assay/device_info.hpp"
#include "assay/value.hpp"

// Every counter that is read, under the name that Nsight Compute also has for it. A chip is asked only for
// those that it has. Those with "sass" in their names all come from one pass, in which the code is
// instrumented. Any other may add a pass, which costs up to 30 ms.
// clang-format off
#define ASSAY_BUSY(unit) unit ".avg.pct_of_peak_sustained_elapsed"
#define ASSAY_COUNTERS(ROW)                                                                             \
  ROW(nanoseconds,              "gpu__time_duration.sum")                                               \
  ROW(cycles,                   "sm__cycles_elapsed.avg")                                               \
  ROW(blocks,                   "sm__ctas_launched.sum")                                                \
  ROW(instructions,             "smsp__inst_executed.sum")                                              \
  ROW(lane_instructions,        "smsp__thread_inst_executed.sum")                                       \
  ROW(warp_cycles,              "smsp__warps_active.sum")                                               \
  ROW(memory_stalls,            "smsp__warps_issue_stalled_long_scoreboard.sum")                        \
  ROW(result_stalls,            "smsp__warps_issue_stalled_wait.sum")                                   \
  ROW(dram_busy,                ASSAY_BUSY("dram__throughput"))                                         \
  ROW(l2_busy,                  ASSAY_BUSY("lts__throughput"))                                          \
  ROW(l1_busy,                  ASSAY_BUSY("l1tex__data_pipe_lsu_wavefronts"))                          \
  ROW(texture_busy,             ASSAY_BUSY("l1tex__data_pipe_tex_wavefronts"))                          \
  ROW(issue_busy,               ASSAY_BUSY("smsp__issue_active"))                                       \
  ROW(integer_busy,             ASSAY_BUSY("sm__pipe_alu_cycles_active"))                               \
  ROW(fp32_busy,                ASSAY_BUSY("sm__pipe_fma_cycles_active"))                               \
  ROW(fp64_busy,                ASSAY_BUSY("sm__pipe_fp64_cycles_active"))                              \
  ROW(special_busy,             ASSAY_BUSY("sm__inst_executed_pipe_xu"))                                \
  ROW(tensor_busy,              ASSAY_BUSY("sm__pipe_tensor_cycles_active"))                            \
  ROW(atomics_busy,             ASSAY_BUSY("lts__d_atomic_input_cycles_active"))                        \
  ROW(hottest_atomics_busy,     "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed")  \
  ROW(dram_read_bytes,          "dram__bytes_read.sum")                                                 \
  ROW(dram_write_bytes,         "dram__bytes_write.sum")                                                \
  ROW(later_dram_read_bytes,    "dram__bytes_op_read.sum")                                              \
  ROW(later_dram_write_bytes,   "dram__bytes_op_write.sum")                                             \
  ROW(sectors_from_l2,          "l1tex__m_xbar2l1tex_read_sectors.sum")                                 \
  ROW(sectors_to_l2,            "l1tex__m_l1tex2xbar_write_sectors.sum")                                \
  ROW(l1_wavefronts,            "l1tex__data_pipe_lsu_wavefronts.sum")                                  \
  ROW(shared_wavefronts,        "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum")                       \
  ROW(bank_conflicts,           "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum")                   \
  ROW(shared_atomic_wavefronts, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum")               \
  ROW(shared_atomics,           "smsp__inst_executed_op_shared_atom.sum")                               \
  ROW(shared_swaps,             "smsp__inst_executed_op_shared_atom_dot_cas.sum")                       \
  ROW(load_sectors,             "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum")                       \
  ROW(store_sectors,            "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum")                       \
  ROW(reduction_sectors,        "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum")                      \
  ROW(atomic_sectors,           "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum")                     \
  ROW(local_load_sectors,       "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum")                        \
  ROW(local_store_sectors,      "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum")                        \
  ROW(loads,                    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum")                      \
  ROW(stores,                   "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum")                      \
  ROW(local_instructions,       "smsp__sass_inst_executed_op_local.sum")                                \
  ROW(load_bytes,               "smsp__sass_data_bytes_mem_global_op_ld.sum")                           \
  ROW(async_load_bytes,         "smsp__sass_data_bytes_mem_global_op_ldgsts.sum")                       \
  ROW(store_bytes,              "smsp__sass_data_bytes_mem_global_op_st.sum")                           \
  ROW(reduction_bytes,          "smsp__sass_data_bytes_mem_global_op_red.sum")                          \
  ROW(atomic_bytes,             "smsp__sass_data_bytes_mem_global_op_atom.sum")                         \
  ROW(shared_bytes,             "smsp__sass_data_bytes_mem_shared.sum")                                 \
  ROW(conversions,              "smsp__sass_thread_inst_executed_op_conversion_pred_on.sum")            \
  ROW(f16_adds,                 "smsp__sass_thread_inst_executed_op_hadd_pred_on.sum")                  \
  ROW(f16_multiplies,           "smsp__sass_thread_inst_executed_op_hmul_pred_on.sum")                  \
  ROW(f16_multiply_adds,        "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum")                  \
  ROW(f32_adds,                 "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum")                  \
  ROW(f32_multiplies,           "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum")                  \
  ROW(f32_multiply_adds,        "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum")                  \
  ROW(f64_adds,                 "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum")                  \
  ROW(f64_multiplies,           "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum")                  \
  ROW(f64_multiply_adds,        "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum")                  \
  ROW(tensor_f64,               "sm__ops_path_tensor_src_fp64.sum")                                     \
  ROW(tensor_tf32,              "sm__ops_path_tensor_src_tf32_dst_fp32.sum")                            \
  ROW(tensor_bf16,              "sm__ops_path_tensor_src_bf16_dst_fp32.sum")                            \
  ROW(tensor_f16,               "sm__ops_path_tensor_src_fp16.sum")                                     \
  ROW(tensor_f16_to_f16,        "sm__ops_path_tensor_src_fp16_dst_fp16.sum")                            \
  ROW(tensor_f16_to_f32,        "sm__ops_path_tensor_src_fp16_dst_fp32.sum")                            \
  ROW(tensor_narrow_to_f32,     "sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum")                     \
  ROW(tensor_fp4,               "sm__ops_path_tensor_src_fp4_dst_fp32.sum")                             \
  ROW(tensor_fp8,               "sm__ops_path_tensor_src_fp8.sum")                                      \
  ROW(tensor_i8,                "sm__ops_path_tensor_src_int8.sum")
// clang-format on

namespace assay::gpu {

namespace counter {
#define ASSAY_ROW(name, metric) inline constexpr const char* name = metric;
ASSAY_COUNTERS(ASSAY_ROW)
#undef ASSAY_ROW
#define ASSAY_ROW(name, metric) name,
inline constexpr std::array all = {ASSAY_COUNTERS(ASSAY_ROW)};
#undef ASSAY_ROW
}  // namespace counter

// Runs `prepare` and `call` once for each pass that the counters need, and returns those of the call's first
// kernels, up to `launches` of them. Both must leave the device idle, and the kernels run one at a time.
// Throws Unavailable.
std::vector<Params> read_counters(const DeviceInfo& device, std::size_t launches,
                                  const std::function<void()>& prepare, const std::function<void()>& call);

// Returns the share of the time for which the whole card ("gpu") and each of its units is busy under `load`,
// which works for at least the seconds that it is given. Throws Unavailable.
Params read_activity(const DeviceInfo& device, const std::function<void(double seconds)>& load);

}  // namespace assay::gpu
