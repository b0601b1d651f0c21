#pragma once
#include <memory>
#include <twin/raw.hpp>
#include <utility>
namespace twin {
template <class T, int Rank>
class buffer : public raw<T, Rank> {
 public:
  buffer(const place& at, const twin::shape<Rank>& extents, allocation kind = allocation::plain,
         source_line where = source_line())
      : buffer(detail::allocate_buffer(at, sizeof(T), detail::extents_of(extents), kind, where)) {}
  buffer(buffer&& other) noexcept : raw<T, Rank>(other.memory()), owner_(std::move(other.owner_)) {
    other.forget();
  }
  buffer& operator=(buffer&& other) & noexcept {
    if (this != &other) {
      raw<T, Rank>::operator=(other);
      owner_ = std::move(other.owner_);
      other.forget();
    }
    return *this;
  }
  ~buffer() = default;
 private:
  explicit buffer(detail::owned_memory memory) noexcept
      : raw<T, Rank>(memory.view), owner_(std::move(memory.owner)) {}
  void forget() noexcept {
    detail::memory_view nothing;
    nothing.bytes.rank = Rank;
    raw<T, Rank>::operator=(raw<T, Rank>(nothing));
  }
  std::shared_ptr<void> owner_;
};
}  // namespace twin
