#pragma once

#include <optional>

#include "memory/pinning.hpp"

namespace twin::detail {

/// Asks for huge pages, which are several times quicker to fault in and to pin, but make a sparse
/// touch take 2 MiB.
void expect_dense_use(std::byte* data, index bytes) noexcept;

/// One anonymous mapping: address space that reads as zeros, and takes memory only where touched.
class host_pages {
 public:
  /// `bytes` is a whole number of pages. Throws out_of_memory.
  explicit host_pages(index bytes);
  ~host_pages();

  host_pages(const host_pages&) = delete;
  host_pages& operator=(const host_pages&) = delete;

  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] index bytes() const noexcept { return bytes_; }
  [[nodiscard]] pinning& pins() noexcept { return *pins_; }  // NOLINT(*-unchecked-optional-access)

  void expect_dense_use() const noexcept { detail::expect_dense_use(data_, bytes_); }

 private:
  std::byte* data_;
  index bytes_;
  std::optional<pinning> pins_;
};

}  // namespace twin::detail
