#pragma once
#include <cstddef>
#include <cstdint>
#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>
#include <twin/place.hpp>
#include <utility>
namespace twin::detail {
enum class access_mode : std::uint8_t { read, read_write, overwrite };
class TWIN_API access {
 public:
  access(array_ref array, access_mode mode, twin::place at, source_line where,
         const char* operation = nullptr);
  access(access&&) noexcept = default;
  access& operator=(access&& other) noexcept {
    if (this != &other) {
      close();
      array_ = std::move(other.array_);
      place_ = std::move(other.place_);
      data_ = other.data_;
      elements_ = other.elements_;
      ticket_ = other.ticket_;
    }
    return *this;
  }
  ~access() { close(); }
  void close() noexcept {
    if (array_) finish(false);
  }
  void abandon() noexcept {
    if (array_) finish(true);
  }
  [[nodiscard]] bool is_open() const noexcept { return array_ != nullptr; }
  void require_open() const {
    if (!array_) throw_closed();
  }
  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] std::byte* dense_data() const;
  [[nodiscard]] const geometry& elements() const noexcept { return elements_; }
  [[nodiscard]] const twin::place& place() const noexcept { return place_; }
 private:
  void finish(bool abandoned) noexcept;
  [[noreturn]] static void throw_closed();
  array_ref array_;
  twin::place place_;
  std::byte* data_ = nullptr;
  geometry elements_;
  int ticket_ = -1;
};
}  // namespace twin::detail
