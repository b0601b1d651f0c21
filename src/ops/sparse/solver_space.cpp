#include "ops/sparse/solver_space.hpp"

#include <cmath>

#include "array/reservation.hpp"
#include "base/fixed_list.hpp"
#include "base/text.hpp"
#include "device/recording.hpp"
#include "ops/engine/terms.hpp"
#include "ops/reductions/reductions.hpp"
#include "ops/sparse/kernels.hpp"
#include "ops/sparse/parts.hpp"

namespace twin::detail::sparse {

namespace {

/// With a longer row, a GPU's threads would wait for the one that has it.
constexpr index longest_short_row = 32;

array_ref reciprocal_diagonal(const op_call& call, const csr& a) {
  const array_ref entries = diagonal(a, 0, call);
  const auto zeros = [&](reduction which) {
    expression work(std::array{a.rows});
    return reduced_to_host(call, which, work.load(entries) == 0);
  };
  if (a.rows > 0 && zeros(reduction::sum) > 0) {
    fail<singular_matrix>(
        "{}: Jacobi's preconditioner divides by the diagonal, which is zero in row {}, counting "
        "from 0",
        call.operation, zeros(reduction::argmax));
  }
  expression work(std::array{a.rows});
  return vector_of(call, term_of(map_function::reciprocal, work.load(entries)), entries->type);
}

/// The function gets slices, so that it cannot resize the solver's vectors or give them new memory.
void call_user(const linear_map& function, const array_ref& in, const array_ref& out) {
  function(slice_along(in, 0, all), slice_along(out, 0, all));
}

double norm_of(const op_call& call, const array_ref& vector) {
  const array_ref norm = reduce(reduction::norm, vector, reduction_options(), call);
  return norm->type.size == 4 ? element_at<float>(call, norm) : element_at<double>(call, norm);
}

}  // namespace

solver_space::solver_space(const solve_request& request, const op_call& call)
    : request_(request), call_(call) {
  recording::forbid("an iterative solve, which waits");
  const operand_reservation reserved{reading(request.b), reading(request.guess),
                                     reading(request.matrix ? &request.matrix->values : nullptr)};
  check_request();
  order_ = request.b->elements.size();
  most_iterations_ = request.most_iterations.value_or(10 * order_);
  if (request.method == method::gmres) {
    restart_ = std::min({request.restart, order_, most_iterations_});
  }
  state_ = new_array(call, {element_kind::other, sizeof(solver_state)}, {});
  scalars_ = detail::new_vector(call, type_of<std::complex<double>>,
                                slot::right_side(std::min(restart_, index{1} << 30)) + 1);
  if (request.matrix != nullptr) take_matrix();

  b_ = copied(call, request.b);
  const double norm = norm_of(call, b_);
  constexpr int widest_exponent = 1000;
  if (norm > 0 && std::isfinite(norm)) {
    scale_ = std::ldexp(1.0, -std::clamp(std::ilogb(norm), -widest_exponent, widest_exponent));
  }
  b_norm_ = norm * scale_;
  target_ = std::isfinite(norm) ? std::max(request.relative_tolerance * b_norm_,
                                           request.absolute_tolerance * scale_)
                                : -1;
  run({.gated = false, .factor = scale_, .out = &b_, .in = &b_});
  x_ = new_vector();
  if (request.guess && norm != 0) {
    const array_ref guess = as_block(call, request.guess);
    run({.gated = false, .factor = scale_, .out = &x_, .in = &guess});
  }
}

void solver_space::check_request() const {
  const array_ref& b = request_.b;
  if (!is_number(b->type) || holds_integers(b->type)) refuse_type(call_, b);
  require_rank(call_, b, 1, 1);
  if (const csr* const a = request_.matrix) {
    require_values(call_, a->values, a->entries());
    require_same_type(call_, a->values, b);
    if (a->rows != a->columns || a->rows != b->elements.size()) {
      fail<shape_error>(
          "{}: expected a square matrix and a vector of its order, but the matrix is "
          "{}, and {}",
          call_.operation, shape_of(*a), described(b));
    }
  }
  if (request_.guess) {
    require_values(call_, request_.guess, b->elements.size());
    require_same_type(call_, request_.guess, b);
  }
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) fail<error>("{}: {}", call_.operation, rule);
  };
  require(request_.relative_tolerance >= 0 && request_.absolute_tolerance >= 0,
          "a tolerance must be zero or more");
  require(request_.most_iterations.value_or(0) >= 0, "the most iterations must be zero or more");
  require(request_.method != method::gmres || request_.restart > 0,
          "the iterations between restarts must be one or more");
  require(!request_.jacobi || !request_.preconditioner, "there can be only one preconditioner");
  require(!request_.jacobi || request_.matrix != nullptr,
          "Jacobi's preconditioner needs a sparse matrix");
}

void solver_space::take_matrix() {
  const csr& given = *request_.matrix;
  matrix_ = {given, copied(call_, given.values)};
  has_short_rows_ = longest_row(call_, given) <= longest_short_row;
  if (request_.jacobi) diagonal_ = reciprocal_diagonal(call_, *matrix_);
}

array_ref solver_space::new_vector() const { return detail::new_vector(call_, b_->type, order_); }

array_ref solver_space::solution() const {
  array_ref out = new_vector();
  run({.gated = false, .factor = 1 / scale_, .out = &out, .in = &x_});
  return out;
}

void solver_space::run(const pass& work) const { launch(work, false); }

void solver_space::launch(const pass& work, bool with_matrix) const {
  const operand_reservation reserved{writing(work.out), writing(work.x), reading(work.in),
                                     reading(work.step), reading(work.against)};
  // A skipped pass leaves its outputs as they were, so none is opened to be overwritten.
  fixed_list<operand, most_operands> operands;
  const auto position_of = [&](const array_ref* array, access_mode mode) -> index {
    if (array == nullptr) return -1;
    const auto* const known =
        std::ranges::find(operands, array->get(), [](const operand& o) { return o.array.get(); });
    if (known == operands.end()) operands.emplace_back(uncounted(*array), mode);
    return known - operands.begin();
  };
  if (with_matrix) {
    for (const array_ref* part :
         {&matrix_->row_starts, &matrix_->column_indices, &matrix_->values}) {
      position_of(part, access_mode::read);
    }
  }
  const std::array positions{position_of(&state_, access_mode::read_write),
                             position_of(&scalars_, access_mode::read_write),
                             position_of(work.out, access_mode::read_write),
                             position_of(work.x, access_mode::read_write),
                             position_of(work.in, access_mode::read),
                             position_of(work.step, access_mode::read),
                             position_of(work.against, access_mode::read),
                             position_of(work.diagonal, access_mode::read)};
  const auto enqueue = [&](std::span<const access> scopes) {
    const auto data = [&](std::size_t k) -> void* {
      return positions[k] < 0 ? nullptr : scopes[positions[k]].data();
    };
    const bool has_vectors = work.out != nullptr || work.x != nullptr;
    kernels_for(call_).run_pass(call_, b_->type,
                                {.form = work.form,
                                 .ending = work.ending,
                                 .gated = work.gated,
                                 .coefficient = work.coefficient,
                                 .factor = work.factor,
                                 .result = work.result,
                                 .count = has_vectors ? order_ : 0,
                                 .matrix = with_matrix ? view_in(*matrix_, scopes) : csr_view(),
                                 .out = data(2),
                                 .x = data(3),
                                 .in = data(4),
                                 .step = data(5),
                                 .against = data(6),
                                 .diagonal = data(7),
                                 .state = static_cast<solver_state*>(data(0)),
                                 .scalars = data(1),
                                 .target = target_,
                                 .most_iterations = most_iterations_});
  };
  run_operation(call_.operation, operands, call_.at, call_.where, std::cref(enqueue));
}

void solver_space::multiply(pass work) const {
  work.form = pass_form::product;
  if (has_short_rows_) {
    launch(work, true);
    return;
  }
  if (matrix_) {
    multiply_into(*work.out, *matrix_, *work.in, call_);
  } else {
    call_user(request_.product, *work.in, *work.out);
  }
  if (work.against != nullptr) run(work);
}

const array_ref* solver_space::precondition(const array_ref* in, const array_ref* out,
                                            bool gated) const {
  if (!has_preconditioner()) return in;
  if (diagonal_) {
    run({.gated = gated, .out = out, .in = in, .diagonal = &diagonal_});
  } else {
    call_user(request_.preconditioner, *in, *out);
  }
  return out;
}

solver_state solver_space::start_cycle(const array_ref& r, const array_ref& spare) const {
  // What overflows or underflows in the user's scale must count in the residual.
  for (const double factor : {1 / scale_, scale_}) {
    run({.gated = false, .factor = factor, .out = &x_, .in = &x_});
  }
  multiply({.gated = false, .out = &spare, .in = &x_});
  run({.gated = false, .out = &r, .in = &b_});
  run({.form = pass_form::update,
       .ending = pass_ending::restart,
       .gated = false,
       .out = &r,
       .in = &spare});
  return state();
}

solver_state solver_space::state() const { return element_at<solver_state>(call_, state_); }

index solver_space::batch() const noexcept {
  if (request_.looks_at_every_step || request_.observer || request_.preconditioner || !matrix_) {
    return 1;
  }
  // Past the end, a pass costs a launch, but a product of its own costs its whole work.
  return has_short_rows_ ? 16 : 4;
}

}  // namespace twin::detail::sparse
