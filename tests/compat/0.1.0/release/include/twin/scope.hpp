#pragma once
#include <twin/detail/access.hpp>
#include <twin/detail/view_iterator.hpp>
#include <twin/view.hpp>
namespace twin {
template <class T, int Rank>
class [[nodiscard]] scope {
 public:
  scope(const detail::array_ref& array, detail::access_mode mode, const twin::place& at,
        source_line where)
      : access_(array, mode, at, where),
        view_(reinterpret_cast<T*>(access_.data()), access_.elements().extents.data(),
              access_.elements().strides.data()) {}
  [[nodiscard]] T* data() const& { return reinterpret_cast<T*>(access_.dense_data()); }
  T* data() const&& = delete;
  [[nodiscard]] twin::view<T, Rank> view() const& {
    access_.require_open();
    return view_;
  }
  twin::view<T, Rank> view() const&& = delete;
  [[nodiscard]] twin::stream stream() const { return place().stream(); }
  [[nodiscard]] twin::place place() const {
    access_.require_open();
    return access_.place();
  }
  [[nodiscard]] index size() const noexcept { return view_.size(); }
  [[nodiscard]] index extent(int d) const { return access_.elements().extent(d); }
  [[nodiscard]] twin::shape<Rank> shape() const noexcept {
    return access_.elements().template shape<Rank>();
  }
  [[nodiscard]] bool is_open() const noexcept { return access_.is_open(); }
  void close() noexcept { access_.close(); }
 protected:
  detail::access access_;
  twin::view<T, Rank> view_;
};
template <class T, int Rank>
class [[nodiscard]] host_scope : public scope<T, Rank> {
 public:
  using iterator = detail::view_iterator<T, Rank>;
  using scope<T, Rank>::scope;
  template <std::integral... Indices>
    requires(sizeof...(Indices) == Rank)
  T& operator()(Indices... at) const noexcept {
    return this->view_(at...);
  }
  template <std::integral Index>
    requires(Rank == 1)
  T& operator[](Index i) const noexcept {
    return this->view_[i];
  }
  [[nodiscard]] iterator begin() const& { return at(0); }
  [[nodiscard]] iterator end() const& { return at(this->size()); }
  iterator begin() const&& = delete;
  iterator end() const&& = delete;
 private:
  [[nodiscard]] iterator at(index position) const {
    return {this->view(), detail::is_dense(this->access_.elements(), layout::row_major), position};
  }
};
}  // namespace twin
