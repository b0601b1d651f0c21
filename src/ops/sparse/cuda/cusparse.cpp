#include "ops/sparse/cuda/cusparse.hpp"

#include <cusparse.h>

#include <memory>

#include "base/strided_copy.hpp"
#include "device/recording.hpp"
#include "memory/work_memory.hpp"
#include "ops/linalg/cuda/handle_pool.hpp"
#include "ops/linalg/cuda/vendor.hpp"
#include "ops/sparse/parts.hpp"

namespace twin::detail::sparse::gpu {

namespace {

using cuda::gpu_call;
using linalg::gpu::data_type;

constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct cusparse {
  // CUDA 12 and 13 both have this version.
  shared_library library = cuda::toolkit_file("libcusparse.so.12");

  template <class Function>
  Function* load(const char* name) const {
    Function* found = nullptr;
    library.find(found, name);
    return found;
  }

#define TWIN_CUSPARSE(member, name) decltype(&(name)) member = load<decltype(name)>(#name);
  TWIN_CUSPARSE(create, cusparseCreate)
  TWIN_CUSPARSE(set_stream, cusparseSetStream)
  TWIN_CUSPARSE(status_text, cusparseGetErrorString)
  TWIN_CUSPARSE(create_csr, cusparseCreateCsr)
  TWIN_CUSPARSE(destroy_csr, cusparseDestroySpMat)
  TWIN_CUSPARSE(csr_size, cusparseSpMatGetSize)
  TWIN_CUSPARSE(set_pointers, cusparseCsrSetPointers)
  TWIN_CUSPARSE(create_vector, cusparseCreateDnVec)
  TWIN_CUSPARSE(destroy_vector, cusparseDestroyDnVec)
  TWIN_CUSPARSE(create_matrix, cusparseCreateDnMat)
  TWIN_CUSPARSE(destroy_matrix, cusparseDestroyDnMat)
  TWIN_CUSPARSE(spmv_size, cusparseSpMV_bufferSize)
  TWIN_CUSPARSE(spmv, cusparseSpMV)
  TWIN_CUSPARSE(spmm_size, cusparseSpMM_bufferSize)
  TWIN_CUSPARSE(spmm, cusparseSpMM)
  TWIN_CUSPARSE(create_spgemm, cusparseSpGEMM_createDescr)
  TWIN_CUSPARSE(destroy_spgemm, cusparseSpGEMM_destroyDescr)
  TWIN_CUSPARSE(spgemm_estimate, cusparseSpGEMM_workEstimation)
  TWIN_CUSPARSE(spgemm_compute, cusparseSpGEMM_compute)
  TWIN_CUSPARSE(spgemm_copy, cusparseSpGEMM_copy)
#undef TWIN_CUSPARSE
};

/// cuSPARSE, with a handle that is set to the call's stream, and descriptors of one element type.
struct vendor_call {
  vendor_call(const op_call& how, element_type its_type)
      : gpu(how), type(its_type), one(converted_value(type_of<int>, &unit, type)) {
    check(api.set_stream(handle.get(), gpu.stream()));
  }

  void check(cusparseStatus_t status) const {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    linalg::gpu::throw_refusal(
        gpu, "cuSPARSE", api.status_text(status),
        status == CUSPARSE_STATUS_ALLOC_FAILED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
  }

  template <class Descriptor, class... Parameters, class Destroy>
  std::unique_ptr<Descriptor, Destroy> owned(cusparseStatus_t (*create)(Descriptor**,
                                                                        Parameters...),
                                             Destroy destroy,
                                             std::type_identity_t<Parameters>... arguments) const {
    Descriptor* made = nullptr;
    check(create(&made, arguments...));
    return {made, destroy};
  }

  [[nodiscard]] auto sparse_matrix(const csr_view& a) const {
    gpu.require_aligned(a.values, type);
    return owned(api.create_csr, api.destroy_csr, a.rows, a.columns, a.entries, a.starts, a.indices,
                 a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                 data_type(type));
  }

  [[nodiscard]] auto vector(index length, const void* data) const {
    gpu.require_aligned(data, type);
    return owned(api.create_vector, api.destroy_vector, length, const_cast<void*>(data),
                 data_type(type));
  }

  [[nodiscard]] auto matrix(index rows, index columns, index stride, const void* data) const {
    gpu.require_aligned(data, type);
    return owned(api.create_matrix, api.destroy_matrix, rows, columns, stride,
                 const_cast<void*>(data), data_type(type), CUSPARSE_ORDER_ROW);
  }

  static constexpr int unit = 1;

  const cusparse& api = immortal<cusparse>();
  gpu_call gpu;
  element_type type;
  constant_bytes one;
  constant_bytes zero{};
  linalg::gpu::leased_handle<cusparseHandle_t> handle{gpu, [this] {
                                                        cusparseHandle_t made = nullptr;
                                                        check(api.create(&made));
                                                        return made;
                                                      }};
};

/// Gives nothing for an empty result, which may stand for a failure.
std::optional<csr> multiply_open(const op_call& call, element_type type, const csr_view& a,
                                 const csr_view& b, const array_ref& starts,
                                 std::byte* starts_data) {
  const vendor_call vendor(call, type);
  const cusparse& api = vendor.api;
  const auto left = vendor.sparse_matrix(a);
  const auto right = vendor.sparse_matrix(b);
  const auto result =
      vendor.sparse_matrix({a.rows, b.columns, 0, reinterpret_cast<sparse_index*>(starts_data)});
  const auto plan = vendor.owned(api.create_spgemm, api.destroy_spgemm);
  const auto step = [&](auto function, auto... rest) {
    vendor.check(function(vendor.handle.get(), plain, plain, &vendor.one, left.get(), right.get(),
                          &vendor.zero, result.get(), data_type(type), CUSPARSE_SPGEMM_DEFAULT,
                          plan.get(), rest...));
  };
  // Each step is asked for its memory first, and both blocks are in use until the copy.
  std::size_t first_bytes = 0;
  step(api.spgemm_estimate, &first_bytes, nullptr);
  const work_memory first(call.at, static_cast<index>(first_bytes));
  step(api.spgemm_estimate, &first_bytes, first.data());
  std::size_t second_bytes = 0;
  step(api.spgemm_compute, &second_bytes, nullptr);
  const work_memory second(call.at, static_cast<index>(second_bytes));
  step(api.spgemm_compute, &second_bytes, second.data());

  index rows = 0;
  index columns = 0;
  index entries = 0;
  vendor.check(api.csr_size(result.get(), &rows, &columns, &entries));
  require_entries(call, entries);
  if (entries == 0) return std::nullopt;
  csr out{{rows, columns, starts, new_vector(call, index_type, entries)},
          new_vector(call, type, entries)};
  run_with(call,
           {{out.column_indices, access_mode::overwrite}, {out.values, access_mode::overwrite}},
           [&](std::span<const access> scopes) {
             vendor.check(
                 api.set_pointers(result.get(), starts_data, scopes[0].data(), scopes[1].data()));
             step(api.spgemm_copy);
           });
  return out;
}

}  // namespace

void vendor_multiply(const op_call& call, element_type type, const product_job& job) {
  // A slice can start at any element, and cuSPARSE may store 16 bytes at a time.
  constexpr std::uintptr_t output_alignment = 16;
  if (reinterpret_cast<std::uintptr_t>(job.y) % output_alignment != 0) {
    const index bytes = job.count() * type.size;
    const work_memory aligned(call.at, bytes);
    vendor_multiply(call, type, {job.a, job.x, aligned.data(), job.width});
    gpu_call(call).copy(
        {.from = aligned.data(), .to = static_cast<std::byte*>(job.y), .run = bytes});
    return;
  }
  const vendor_call vendor(call, type);
  const auto a = vendor.sparse_matrix(job.a);
  const auto run = [&](auto size_of, auto product, const auto&... arguments) {
    std::size_t bytes = 0;
    vendor.check(size_of(vendor.handle.get(), arguments..., &bytes));
    const work_memory buffer(call.at, static_cast<index>(bytes));
    vendor.check(product(vendor.handle.get(), arguments..., buffer.data()));
  };
  if (job.width == 1) {
    const auto x = vendor.vector(job.a.columns, job.x);
    const auto y = vendor.vector(job.a.rows, job.y);
    run(vendor.api.spmv_size, vendor.api.spmv, plain, &vendor.one, a.get(), x.get(), &vendor.zero,
        y.get(), data_type(type), CUSPARSE_SPMV_ALG_DEFAULT);
    return;
  }
  // Some releases overflow a grid's height on a very wide matrix, and compute nothing.
  constexpr index widest = 65'280;
  for (index first = 0; first < job.width; first += widest) {
    const auto band_of = [&](index rows, const void* data) {
      return vendor.matrix(rows, std::min(widest, job.width - first), job.width,
                           static_cast<const std::byte*>(data) + first * type.size);
    };
    const auto x = band_of(job.a.columns, job.x);
    const auto y = band_of(job.a.rows, job.y);
    run(vendor.api.spmm_size, vendor.api.spmm, plain, plain, &vendor.one, a.get(), x.get(),
        &vendor.zero, y.get(), data_type(type), CUSPARSE_SPMM_CSR_ALG2);
  }
}

std::optional<csr> vendor_multiply_sparse(const op_call& call, const csr& a, const csr& b) {
  const element_type type = a.values->type;
  if (holds_integers(type)) return std::nullopt;
  recording::forbid("a product of two sparse matrices, which waits");
  // Past 32 bits of terms, cuSPARSE has been seen to give an empty result and no error.
  require_few_terms(call, a, b);
  const array_ref starts = new_vector(call, index_type, a.rows + 1);
  std::optional<csr> out;
  try {
    run_with(call,
             {{a.row_starts},
              {a.column_indices},
              {a.values},
              {b.row_starts},
              {b.column_indices},
              {b.values},
              {starts, access_mode::read_write}},
             [&](std::span<const access> scopes) {
               out = multiply_open(call, type, view_in(a, scopes), view_in(b, scopes.subspan(3)),
                                   starts, scopes[6].data());
             });
  } catch (const out_of_memory&) {
    // cuSPARSE refuses some products for their size alone, and sorting can evict as it goes.
    return std::nullopt;
  }
  return out;
}

}  // namespace twin::detail::sparse::gpu
