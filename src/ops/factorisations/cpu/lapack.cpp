// The jobs by LAPACK. Whatever can fail happens on the calling thread, as `sim` runs kernels later.

#include <array>
#include <twin/detail/promotion.hpp>

#include "base/sizes.hpp"
#include "device/cpu/host_copy.hpp"
#include "ops/factorisations/vendor_calls.hpp"
#include "ops/linalg/cpu/openblas.hpp"

namespace twin::detail::linalg::cpu {

namespace {

/// A Fortran routine. It takes everything by address, and then the length of each letter.
class routine {
 public:
  routine(element_type type, const char* if_real, const char* if_complex = nullptr)
      : address_(openblas::routine(
            "sdcz"[floating_slot(type)] +
            std::string(type.kind == element_kind::complex && if_complex ? if_complex : if_real))) {
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    using length = std::size_t;
    using signature = void(address_of<Arguments>..., length, length, length, length);
    reinterpret_cast<signature*>(address_)(passed(arguments)..., 1, 1, 1, 1);
  }

 private:
  template <class>
  using address_of = const void*;

  static by_address passed(index value) noexcept { return by_address(value); }
  static const void* passed(const void* address) noexcept { return address; }

  void* address_;
};

/// One of LAPACK's work arrays. At first it is a query, which the routine answers with a length.
struct work_array {
  /// Makes it one of the length that the routine asked for, with a spare column of `a` after it.
  void allocate(workspace& space, element_type type, const matrix_stack& a) {
    double wanted = 0;
    if (type == type_of<int>) {
      wanted = answer.as<int>();
    } else {
      // A float may have been rounded down.
      wanted =
          component_type(type).size == 4 ? answer.as<float>() * (1 + 0x1p-22) : answer.as<double>();
    }
    length = static_cast<index>(std::min<double>(wanted + 1, std::numeric_limits<int>::max()));
    memory = space.bytes((length + a.first.rows) * type.size);
  }

  [[nodiscard]] const void* data() const noexcept { return memory ? memory : answer.data(); }

  coefficient answer;
  std::byte* memory = nullptr;
  index length = -1;
};

/// Each gives the work on one matrix, by its number in the stack.
using matrix_work = std::function<void(index)>;

matrix_work prepare(workspace& space, const cholesky_job& job) {
  return [job, potrf = routine(space.type(), "potrf")](index i) {
    const matrix_view a = job.a[i];
    potrf(is_stored_lower(a) ? "L" : "U", a.rows, a.data, a.rows, job.status + i);
  };
}

matrix_work prepare(workspace& space, const triangular_job& job) {
  triangular_call call(job);
  // `trsv` hands the end of the vector to `gemv`, which may read past a complex one.
  if (space.type().kind == element_kind::complex) call.is_vector = false;
  require_narrow(space, "BLAS", job.b.first, call.leading);
  return [job, call, solve = routine(space.type(), call.is_vector ? "trsv" : "trsm"),
          one = coefficient::one(space.type())](index i) {
    const char* const part = call.lower ? "L" : "U";
    const char* const form = call.transposed ? "T" : "N";
    const char* const diagonal = job.unit_diagonal ? "U" : "N";
    if (call.is_vector) {
      solve(part, form, diagonal, call.b.rows, job.a[i].data, call.leading, job.b[i].data, 1);
    } else {
      solve(call.from_right ? "R" : "L", part, form, diagonal, call.b.rows, call.b.columns,
            one.data(), job.a[i].data, call.leading, job.b[i].data, call.b.rows);
    }
  };
}

matrix_work prepare(workspace& space, const qr_job& job) {
  const element_type type = space.type();
  const index m = job.a.first.rows;
  const index n = job.a.first.columns;
  require_narrow(space, "LAPACK", job.a.first, 64 * std::max(n, job.q.first.columns));
  const auto factorise = [=, geqrf = routine(type, "geqrf")](index i, const work_array& work) {
    int status = 0;
    geqrf(m, n, job.a[i].data, m, job.work[i].data, work.data(), work.length, &status);
  };
  const auto form_q = [=, orgqr = routine(type, "orgqr", "ungqr")](index i,
                                                                   const work_array& work) {
    int status = 0;
    orgqr(m, job.q.first.columns, std::min(m, n), job.q[i].data, m, job.work[i].data, work.data(),
          work.length, &status);
  };
  std::array<work_array, 2> work;
  factorise(0, work[0]);
  if (job.q.is_wanted()) form_q(0, work[1]);
  for (work_array& each : work) each.allocate(space, type, job.a);
  return [=](index i) {
    factorise(i, work[0]);
    if (!job.q.is_wanted()) return;
    copy_on_host(reflections_to_q(job, i, type));
    form_q(i, work[1]);
  };
}

matrix_work prepare(workspace& space, const eigen_job& job) {
  const element_type type = space.type();
  const index n = job.a.first.rows;
  require_narrow(space, "LAPACK", job.a.first, job.with_vectors ? 2 * n * n + 6 * n + 1 : 0);
  using work_arrays = std::array<work_array, 3>;
  const auto solve = [=, evd = routine(type, "syevd", "heevd")](index i, const work_arrays& all,
                                                                int* status) {
    const auto& [work, reals, integers] = all;
    const char* const wanted = job.with_vectors ? "V" : "N";
    if (type.kind == element_kind::complex) {
      evd(wanted, "L", n, job.a[i].data, n, job.values[i].data, work.data(), work.length,
          reals.data(), reals.length, integers.data(), integers.length, status);
    } else {
      evd(wanted, "L", n, job.a[i].data, n, job.values[i].data, work.data(), work.length,
          integers.data(), integers.length, status);
    }
  };
  work_arrays work;
  int ignored = 0;
  solve(0, work, &ignored);
  work[0].allocate(space, type, job.a);
  work[1].allocate(space, component_type(type), job.a);
  work[2].allocate(space, type_of<int>, job.a);
  return [=](index i) { solve(i, work, job.status + i); };
}

matrix_work prepare(workspace& space, const svd_job& job) {
  const element_type type = space.type();
  const bool is_complex = type.kind == element_kind::complex;
  const bool with_vectors = job.u.is_wanted();
  const index m = job.a.first.rows;
  const index n = job.a.first.columns;
  require_narrow(space, "LAPACK", job.a.first, with_vectors ? 6 * n * n + 7 * n : 0);
  const index real_count = with_vectors ? n * std::max(5 * n + 5, 2 * m + 2 * n + 1) : 7 * n;
  std::byte* const reals = is_complex ? space.bytes(real_count * type.size / 2) : nullptr;
  std::byte* const integers = space.bytes(8 * n * index{sizeof(int)});
  const char* const thin_or_all = job.u.first.columns == n ? "S" : "A";
  const char* const wanted = with_vectors ? thin_or_all : "N";
  // The reduction walks along rows. In huge pages, columns that are a multiple of 4 KiB apart would
  // all fall in the same few sets of the cache.
  const index leading = m * type.size % (4 * KiB) == 0 ? m + 64 / type.size : m;
  std::byte* const padded = leading > m ? space.bytes(leading * (n + 1) * type.size) : nullptr;
  const auto solve = [=, gesdd = routine(type, "gesdd")](index i, const work_array& work,
                                                         int* status) {
    const std::byte* const a = padded != nullptr ? padded : job.a[i].data;
    if (is_complex) {
      gesdd(wanted, m, n, a, leading, job.values[i].data, job.u[i].data, m, job.vh[i].data, n,
            work.data(), work.length, reals, integers, status);
    } else {
      gesdd(wanted, m, n, a, leading, job.values[i].data, job.u[i].data, m, job.vh[i].data, n,
            work.data(), work.length, integers, status);
    }
  };
  work_array work;
  int ignored = 0;
  solve(0, work, &ignored);
  work.allocate(space, type, job.a);
  return [=](index i) {
    if (padded != nullptr) {
      strided_copy columns{job.a[i].data, padded, m * type.size};
      columns.add_loop(n, m * type.size, leading * type.size);
      copy_on_host(columns);
    }
    solve(i, work, job.status + i);
  };
}

}  // namespace

void run_lapack(workspace& space, const vendor_job& job, index count) {
  const matrix_work one = std::visit([&](const auto& given) { return prepare(space, given); }, job);
  run_on_cpu(space.how(), [one, count] {
    for (index i = 0; i < count; ++i) one(i);
  });
}

}  // namespace twin::detail::linalg::cpu
