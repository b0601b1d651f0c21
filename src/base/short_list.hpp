#pragma once

#include <cassert>
#include <cstddef>
#include <memory>
#include <utility>

namespace twin::detail {

/// A list whose greatest length is known when it is made. Up to `Usual` values lie in the object
/// itself, and more on the heap. They never move.
template <class T, std::size_t Usual>
class short_list {
 public:
  explicit short_list(std::size_t capacity)  // NOLINT(*-member-init): the room stays uninitialised
      : capacity_(capacity),
        begin_(capacity <= Usual ? room_ : std::allocator<T>().allocate(capacity)),
        end_(begin_) {}
  ~short_list() {
    clear();
    if (capacity_ > Usual) std::allocator<T>().deallocate(begin_, capacity_);
  }

  short_list(const short_list&) = delete;
  short_list& operator=(const short_list&) = delete;

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    assert(end_ < begin_ + capacity_);
    new (end_) T{std::forward<Arguments>(arguments)...};
    return *end_++;
  }

  void clear() noexcept { std::destroy(begin_, std::exchange(end_, begin_)); }

  [[nodiscard]] T* begin() noexcept { return begin_; }
  [[nodiscard]] T* end() noexcept { return end_; }

 private:
  std::size_t capacity_;
  T* begin_;
  T* end_;
  union {
    T room_[Usual];
  };
};

}  // namespace twin::detail
