#pragma once

#include <cstddef>
#include <cstdint>
#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>
#include <twin/place.hpp>
#include <utility>

namespace twin::detail {

enum class access_mode : std::uint8_t { read = 0, read_write = 1, overwrite = 2 };

/// An open scope, untyped. It keeps its array and its stream alive.
class TWIN_API access {
 public:
  /// `operation` names the library call on whose behalf the scope opens, and lets it be abandoned.
  /// It is null for the user's own scopes.
  access(array_ref array, access_mode mode, twin::place at, source_line where,
         const char* operation = nullptr);

  /// A scope of the user's own that can be abandoned too.
  struct abandonable {};
  access(abandonable /*tag*/, array_ref array, access_mode mode, twin::place at, source_line where);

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

  /// Closes an operation's scope whose work was never enqueued, and gives the array its old values.
  void abandon() noexcept {
    if (array_) finish(true);
  }

  /// Gives up the old values, so that `abandon` only closes it.
  void commit() noexcept;

  [[nodiscard]] bool is_open() const noexcept { return array_ != nullptr; }

  /// Throws access_error once the scope is closed.
  void require_open() const {
    if (!array_) throw_closed();
  }

  /// The address of the first element.
  [[nodiscard]] std::byte* data() const noexcept { return data_; }

  /// `data()`, or shape_error if the elements are not dense in the array's layout.
  [[nodiscard]] std::byte* dense_data() const;

  /// Extents, and strides in elements, in this place's memory. The offset is zero.
  [[nodiscard]] const geometry& elements() const noexcept { return elements_; }
  [[nodiscard]] const twin::place& place() const noexcept { return place_; }

 private:
  void start(access_mode mode, source_line where, const char* operation, bool may_be_abandoned);
  void finish(bool abandoned) noexcept;
  [[noreturn]] static void throw_closed();

  array_ref array_;
  twin::place place_;
  std::byte* data_ = nullptr;
  geometry elements_;
  int ticket_ = -1;
};

}  // namespace twin::detail
