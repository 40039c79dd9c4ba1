#include "suite/common/listed_kernel.hpp"
#include "suite/scheduling/launch_tree.cuh"

namespace assay::suite {

#if defined(__CUDACC_RDC__) && CUDART_VERSION >= 12000

namespace {

__global__ void leaf(TreeJob job) { job.do_element(gpu::thread_index()); }

// One thread for each child. In the block's own stream the children would run one after another.
__global__ void split(TreeJob job, int depth, unsigned* launches) {
  const TreeJob part = job.part(threadIdx.x, TreeJob::fan_out);
  if (depth == 1) {
    leaf<<<part.blocks(), TreeJob::block_size, 0, cudaStreamFireAndForget>>>(part);
  } else {
    split<<<1, TreeJob::fan_out, 0, cudaStreamFireAndForget>>>(part, depth - 1, launches);
  }
  if (cudaGetLastError() == cudaSuccess) atomicAdd(launches, 1U);
}

}  // namespace

bool can_launch_from_device() { return true; }

void launch_tree(TreeJob job, int depth, unsigned* launches, Stream stream) {
  split<<<1, TreeJob::fan_out, 0, stream>>>(job, depth, launches);
}

void list_tree_kernels(Case& c, TreeJob job, int depth) {
  unsigned splits = 0;
  unsigned leaves = 1;
  for (int level = 0; level < depth; ++level) {
    splits += leaves;
    leaves *= TreeJob::fan_out;
  }
  list_kernel(c, "split", split, {1, TreeJob::fan_out, splits});
  list_kernel(c, "leaf", leaf, {job.blocks() / leaves, TreeJob::block_size, leaves});
}

#else

bool can_launch_from_device() { return false; }
void launch_tree(TreeJob /*job*/, int /*depth*/, unsigned* /*launches*/, Stream /*stream*/) {}

void list_tree_kernels(Case& /*c*/, TreeJob /*job*/, int /*depth*/) {}

#endif

}  // namespace assay::suite
