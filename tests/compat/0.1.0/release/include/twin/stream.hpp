#pragma once
#include <memory>
#include <twin/attributes.hpp>
#include <twin/device.hpp>
#include <twin/source_line.hpp>
struct CUstream_st;
namespace twin {
namespace detail {
class queue;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool null_stream_is_per_thread = true;
#else
constexpr bool null_stream_is_per_thread = false;
#endif
}  // namespace detail
class TWIN_API stream {
 public:
  explicit stream(const twin::device& owner);
  static stream borrow(CUstream_st* native,
                       bool null_is_per_thread = detail::null_stream_is_per_thread);
  static stream default_of(const twin::device& owner);
  void synchronize(source_line where = source_line()) const;
  [[nodiscard]] CUstream_st* native() const noexcept;
  operator CUstream_st*() const noexcept { return native(); }
  [[nodiscard]] twin::device device() const noexcept;
  friend bool operator==(const stream& a, const stream& b) noexcept { return a.queue_ == b.queue_; }
  stream(const stream&) = default;
  stream& operator=(const stream&) = default;
  ~stream() = default;
  explicit stream(std::shared_ptr<detail::queue> queue) noexcept : queue_(std::move(queue)) {}
  [[nodiscard]] const std::shared_ptr<detail::queue>& queue() const noexcept { return queue_; }
 private:
  std::shared_ptr<detail::queue> queue_;
};
}  // namespace twin
