#pragma once
#include <twin/array.hpp>
#include <twin/detail/mpi_core.hpp>
#include <twin/mpi/error.hpp>
#include <utility>
namespace twin::mpi {
class [[nodiscard]] pending_exchange {
 public:
  explicit pending_exchange(detail::mpi::share_ref begun) noexcept : share_(std::move(begun)) {}
  pending_exchange(pending_exchange&&) noexcept = default;
  pending_exchange& operator=(pending_exchange other) noexcept {
    share_.swap(other.share_);
    return *this;
  }
  ~pending_exchange() {
    if (share_) detail::mpi::abandon_exchange(share_);
  }
  void end(source_line where = source_line()) {
    if (share_) detail::mpi::end_exchange(std::exchange(share_, nullptr), where);
  }
 private:
  detail::mpi::share_ref share_;
};
template <class T, int Rank>
class distributed {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "elements must be trivially copyable, and not const");
  static_assert(Rank >= 1 && Rank <= max_rank, "rank must be 1 to 8");
 public:
  using value_type = T;
  [[nodiscard]] twin::shape<Rank> shape() const { return ref()->whole.template shape<Rank>(); }
  [[nodiscard]] index extent(int d) const { return ref()->whole.extent(d); }
  [[nodiscard]] index size() const { return ref()->whole.size(); }
  [[nodiscard]] array<T, Rank> local() const { return array<T, Rank>(ref()->local); }
  [[nodiscard]] array<T, Rank> interior() const { return array<T, Rank>(ref()->interior); }
  [[nodiscard]] twin::shape<Rank> origin() const { return shape_of(ref()->origin); }
  void set_label(std::string text) const { local().set_label(std::move(text)); }
  void exchange(const place& at = current_place(), source_line where = source_line()) const {
    begin(detail::mpi::flow::insert, false, {"twin::mpi::exchange", at, where}).end(where);
  }
  pending_exchange begin_exchange(const place& at = current_place(),
                                  source_line where = source_line()) const {
    return begin(detail::mpi::flow::insert, true, {"twin::mpi::exchange", at, where});
  }
  [[nodiscard]] array<T, Rank> gather(int root = 0, source_line where = source_line()) const {
    return gather_box({}, shape(), root, where);
  }
  [[nodiscard]] array<T, Rank> gather_box(const twin::shape<Rank>& first,
                                          const twin::shape<Rank>& extents, int root = 0,
                                          source_line where = source_line()) const {
    return array<T, Rank>(detail::mpi::gather(ref(), detail::extents_of(first),
                                              detail::extents_of(extents), root, where));
  }
  void scatter(const array<const T, Rank>& whole, int root = 0, const place& at = current_place(),
               source_line where = source_line()) const {
    detail::mpi::scatter(ref(), whole.ref(), root, {"twin::mpi::scatter", at, where});
  }
  [[nodiscard]] const detail::mpi::share_ref& ref() const {
    if (!share_) detail::throw_moved_from();
    return share_;
  }
 protected:
  explicit distributed(detail::mpi::share_ref share) noexcept : share_(std::move(share)) {}
  pending_exchange begin(detail::mpi::flow way, bool overlapped,
                         const detail::mpi::call& how) const {
    detail::mpi::begin_exchange(ref(), way, overlapped, how);
    return pending_exchange(share_);
  }
  static twin::shape<Rank> shape_of(const detail::indices& values) noexcept {
    return detail::geometry{Rank, 0, values}.shape<Rank>();
  }
 private:
  detail::mpi::share_ref share_;
};
}  // namespace twin::mpi
