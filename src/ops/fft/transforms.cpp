// Checks a Fourier transform, and divides it into passes of up to three axes.

#include <algorithm>
#include <cmath>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "array/views.hpp"
#include "base/text.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/fft/kernels.hpp"
#include "ops/fft/passes.hpp"

namespace twin::detail {

namespace fourier {

namespace {

/// One transform of one array, checked.
class transform {
 public:
  /// `out` may be null. Throws shape_error.
  transform(const op_call& call, const array_ref& a, const fft_request& request,
            const array_ref* out);

  [[nodiscard]] element_type result_type() const noexcept {
    return fft_result_type(kind_, a_->type);
  }
  [[nodiscard]] std::span<const index> result_extents() const noexcept {
    return (kind_ == fft_kind::irfft ? signal_ : spectrum_).dimensions();
  }

  /// Only the last step writes to `out`, so that a failure leaves it as it was, unless it `is_new`.
  void run(const array_ref& out, bool is_new);

 private:
  void read_lengths(const fft_request& request, const array_ref* out);

  /// `a` without what the lengths cut off, or `padded` without the zeros that they add.
  [[nodiscard]] array_ref used_part(array_ref whole, const geometry& padded) const;

  /// Converts, scales and pads the input into a new array.
  void prepare(const array_ref& padded, double scale) const;

  const op_call& call_;
  const array_ref& a_;
  fft_kind kind_;
  geometry signal_;    ///< The extents with every point.
  geometry spectrum_;  ///< The same, but for a real transform's halved axis.
  axis_list axes_;     ///< Those of a complex transform, and longer than 1.
  int halved_ = -1;    ///< A real transform's last axis, if it is longer than 1.
  double scale_ = 1;
};

transform::transform(const op_call& call, const array_ref& a, const fft_request& request,
                     const array_ref* out)
    : call_(call), a_(a), kind_(request.kind), signal_(a->elements) {
  (kind_ == fft_kind::rfft ? require_ordered : require_numeric)(call, a);
  if (checked_axes(call.operation, request.axes, signal_.rank).none()) {
    fail<shape_error>("{}: name at least one axis", call.operation);
  }
  read_lengths(request, out);
  spectrum_ = signal_;
  double points = 1;
  for (const int& named : request.axes) {
    const int d = checked_axis(call.operation, named, signal_.rank);
    points *= static_cast<double>(signal_.extents[d]);
    if (signal_.extents[d] == 1) continue;
    if (is_real(kind_) && &named == &request.axes.back()) {
      halved_ = d;
      spectrum_.extents[d] = signal_.extents[d] / 2 + 1;
    } else {
      axes_.push_back(d);
    }
  }
  if (request.norm == fft_norm::ortho) scale_ = 1 / std::sqrt(points);
  if (request.norm == (is_inverse(kind_) ? fft_norm::backward : fft_norm::forward))
    scale_ = 1 / points;
}

void transform::read_lengths(const fft_request& request, const array_ref* out) {
  const std::size_t count = request.axes.size();
  if (!request.lengths.empty() && request.lengths.size() != count) {
    fail<shape_error>("{}: there are {} lengths for {} axes", call_.operation,
                      request.lengths.size(), count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const int d = checked_axis(call_.operation, request.axes[i], signal_.rank);
    index& length = signal_.extents[d];
    if (!request.lengths.empty()) {
      length = request.lengths[i];
    } else if (kind_ == fft_kind::irfft && i + 1 == count) {
      const bool is_odd = out != nullptr && (*out)->elements.extents[d] == 2 * length - 1;
      length = 2 * length - (is_odd ? 1 : 2);
    }
    if (length < 1) {
      fail<shape_error>("{}: a transform needs at least one point, but along axis {} it has {}; {}",
                        call_.operation, d, length, described(a_));
    }
  }
}

array_ref transform::used_part(array_ref whole, const geometry& padded) const {
  for (int d = 0; d < padded.rank; ++d) {
    const index used = std::min(a_->elements.extents[d], padded.extents[d]);
    if (used < whole->elements.extents[d]) whole = slice_along(whole, d, range{0, used});
  }
  return whole;
}

void transform::prepare(const array_ref& padded, double scale) const {
  const array_ref from = used_part(a_, padded->elements);
  const array_ref to = used_part(padded, padded->elements);
  if (from->type == to->type && scale == 1) {
    copy(call_, from, to);
    return;
  }
  expression work(to->elements.dimensions());
  const term value = as(work.load(from), to->type);
  work.store(to, scale == 1 ? value : value * scale);
  evaluate(call_, work);
}

void transform::run(const array_ref& out, bool is_new) {
  if (out->elements.size() == 0) return;
  const element_type complex = fft_result_type(fft_kind::fft, a_->type);
  kernels_for(call_).load_library(complex.size == 16);
  const bool starts_real = kind_ == fft_kind::rfft && halved_ >= 0;
  const bool ends_real = kind_ == fft_kind::irfft;

  // The complex values between the steps.
  array_ref between = is_new && !ends_real ? out : nullptr;
  const auto intermediate = [&]() -> const array_ref& {
    if (!between) between = new_array(call_, complex, spectrum_.dimensions(), out->layout);
    return between;
  };

  // The scale goes with the copy of the input if one is needed, and else with the last pass.
  const geometry& first = starts_real ? signal_ : spectrum_;
  const element_type first_type = starts_real ? component_type(complex) : complex;
  array_ref values = used_part(a_, first);
  double scale = scale_;
  if (ends_real || values->type != first_type || values->elements.size() != first.size() ||
      (may_alias(values, out) && !same_view(values, out))) {
    values = starts_real ? new_array(call_, first_type, first.dimensions(), out->layout)
                         : intermediate();
    prepare(values, std::exchange(scale, 1));
  }

  // The real pass takes the innermost complex axes with it.
  sort_by_stride({axes_.begin(), axes_.end()}, out->elements);
  std::span<const int> left(axes_.begin(), axes_.end());
  const auto take_axes = [&](std::size_t most) {
    const auto taken = left.last(std::min(most, left.size()));
    left = left.first(left.size() - taken.size());
    return taken;
  };
  axis_list real_axes;
  if (halved_ >= 0) {
    for (const int d : take_axes(most_dimensions - 1)) real_axes.push_back(d);
    real_axes.push_back(halved_);
  }
  const auto pass = [&](fft_kind kind, std::span<const int> axes, bool is_last) {
    const array_ref& to = is_last ? out : intermediate();
    run_pass(call_, kind, axes, values, to, is_last ? scale : 1);
    values = to;
  };
  if (starts_real) pass(kind_, real_axes, left.empty());
  while (!left.empty()) {
    const auto axes = take_axes(most_dimensions);
    pass(is_inverse(kind_) ? fft_kind::ifft : fft_kind::fft, axes, left.empty() && !ends_real);
  }
  if (ends_real && halved_ >= 0) pass(kind_, real_axes, true);

  // Along an axis of one point, there is nothing to compute.
  if (values == out || same_view(values, out)) return;
  if (ends_real) {
    apply_into(map_function::real, out, std::array{argument::of_array(values)}, call_);
  } else {
    copy(call_, values, out);
  }
}

}  // namespace

}  // namespace fourier

array_ref fft(const array_ref& a, const fft_request& request, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  fourier::transform work(how, a, request, nullptr);
  array_ref out = new_array(how, work.result_type(), work.result_extents(), a->layout);
  work.run(out, true);
  return out;
}

void fft_into(const array_ref& out, const array_ref& a, const fft_request& request,
              const op_call& how) {
  const operand_reservation reserved{writing(out), reading(a)};
  fourier::transform work(how, a, request, &out);
  require_output(how, out, work.result_type(), work.result_extents());
  work.run(out, false);
}

}  // namespace twin::detail
