#include "suite/cuda/cusparse.hpp"

#include <cusparse.h>

#include "gpu/cuda/toolkit.hpp"
#include "os/places.hpp"
#include "result/text.hpp"

namespace assay::suite {

struct CusparseProduct::Handle {
  os::Library library = gpu::open_toolkit_library(os::library_file("cusparse", CUSPARSE_VER_MAJOR));
  decltype(cusparseGetErrorString)* describe = ASSAY_REQUIRE(library, cusparseGetErrorString);
  decltype(cusparseCreate)* create = ASSAY_REQUIRE(library, cusparseCreate);
  decltype(cusparseDestroy)* destroy = ASSAY_REQUIRE(library, cusparseDestroy);
  decltype(cusparseSetStream)* set_stream = ASSAY_REQUIRE(library, cusparseSetStream);
  decltype(cusparseCreateConstCsr)* create_matrix = ASSAY_REQUIRE(library, cusparseCreateConstCsr);
  decltype(cusparseDestroySpMat)* destroy_matrix = ASSAY_REQUIRE(library, cusparseDestroySpMat);
  decltype(cusparseCreateConstDnVec)* create_input = ASSAY_REQUIRE(library, cusparseCreateConstDnVec);
  decltype(cusparseCreateDnVec)* create_output = ASSAY_REQUIRE(library, cusparseCreateDnVec);
  decltype(cusparseDestroyDnVec)* destroy_vector = ASSAY_REQUIRE(library, cusparseDestroyDnVec);
  decltype(cusparseSpMV_bufferSize)* workspace_size = ASSAY_REQUIRE(library, cusparseSpMV_bufferSize);
  decltype(cusparseSpMV)* spmv = ASSAY_REQUIRE(library, cusparseSpMV);

  std::unique_ptr<cusparseContext, decltype(destroy)> context{nullptr, destroy};
  std::unique_ptr<const cusparseSpMatDescr, decltype(destroy_matrix)> matrix{nullptr, destroy_matrix};
  std::unique_ptr<const cusparseDnVecDescr, decltype(destroy_vector)> x{nullptr, destroy_vector};
  std::unique_ptr<cusparseDnVecDescr, decltype(destroy_vector)> y{nullptr, destroy_vector};
  void* workspace = nullptr;

  void check(cusparseStatus_t status) const {
    if (status != CUSPARSE_STATUS_SUCCESS)
      throw gpu::Error(formatted("cuSPARSE failed: {}", describe(status)));
  }

  template <class Owner, class Create, class... Arguments>
  void make(Owner& owner, Create* function, Arguments... arguments) const {
    typename Owner::pointer made = nullptr;
    check(function(&made, arguments...));
    owner.reset(made);
  }

  // The product and the query for its workspace differ only in their last argument.
  template <class Function, class Last>
  void call(Function* function, Last last) const {
    const float one = 1;
    const float zero = 0;
    check(function(context.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &zero,
                   y.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  }
};

CusparseProduct::CusparseProduct(Case& c, const SparsePattern& pattern, const float* values, const float* x,
                                 float* y) {
  try {
    handle_ = std::make_unique<Handle>();
  } catch (const gpu::Unavailable& reason) {
    c.skip(reason.what());
  }
  Handle& h = *handle_;
  h.make(h.context, h.create);
  h.check(h.set_stream(h.context.get(), c.stream()));
  h.make(h.matrix, h.create_matrix, pattern.rows, pattern.rows, pattern.entries, pattern.offsets,
         pattern.columns, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
         CUDA_R_32F);
  h.make(h.x, h.create_input, pattern.rows, x, CUDA_R_32F);
  h.make(h.y, h.create_output, pattern.rows, y, CUDA_R_32F);
  std::size_t bytes = 0;
  h.call(h.workspace_size, &bytes);
  h.workspace = c.scratch<char>(bytes).data();
}

CusparseProduct::~CusparseProduct() = default;

void CusparseProduct::multiply() const { handle_->call(handle_->spmv, handle_->workspace); }

}  // namespace assay::suite
