#include "transfer/direct.hpp"

#include <twin/error.hpp>

namespace twin::detail {

namespace {

/// A copy engine starts about 4 us sooner than a kernel, but pays up to 10 ns for each row. Across
/// the link it reaches full speed at rows of this many bytes, and below that a kernel is faster.
/// Within a device a kernel is never slower.
constexpr index min_dma_row_bytes = 128;
constexpr index max_narrow_dma_rows = 512;

std::optional<dma_copy::end> dma_end(const strided_copy& copy, side which, memory_kind kind,
                                     index max_pitch) noexcept {
  const auto stride = [&](int d) {
    return which == side::from ? copy.loops[d].from_stride : copy.loops[d].to_stride;
  };
  dma_copy::end end{kind, which == side::from ? const_cast<std::byte*>(copy.from) : copy.to};
  end.row_pitch = stride(copy.rank - 1);
  if (end.row_pitch < copy.run || end.row_pitch > max_pitch) return std::nullopt;
  if (copy.rank == 1) return end;
  end.slice_rows = stride(0) / end.row_pitch;
  if (stride(0) % end.row_pitch != 0 || end.slice_rows < copy.loops[1].count) return std::nullopt;
  return end;
}

}  // namespace

std::optional<dma_copy> as_dma(const strided_copy& copy, memory_kind from, memory_kind to,
                               const backend& driver) {
  if (copy.rank == 0)
    return dma_copy{{from, const_cast<std::byte*>(copy.from)}, {to, copy.to}, copy.run};
  const bool crosses_link = from != to;
  if (copy.rank > 2 || !crosses_link ||
      (copy.run < min_dma_row_bytes && copy.runs() > max_narrow_dma_rows)) {
    return std::nullopt;
  }
  const index max_pitch = driver.limits().max_pitch;
  const auto source = dma_end(copy, side::from, from, max_pitch);
  const auto target = dma_end(copy, side::to, to, max_pitch);
  if (!source || !target) return std::nullopt;
  return dma_copy{*source, *target, copy.run, copy.loops[copy.rank - 1].count,
                  copy.rank == 2 ? copy.loops[0].count : 1};
}

void copy_directly(const strided_copy& copy, memory_kind from, memory_kind to, const queue& on) {
  backend& driver = on.device().driver();
  // Small PCIe transactions are the bottleneck, so the host's side sets the order of the loops.
  const strided_copy whole = collapsed(copy, from == memory_kind::device ? side::to : side::from);
  if (const auto dma = as_dma(whole, from, to, driver)) {
    driver.dma(on.handle(), *dma);
  } else {
    driver.copy_by_kernel(on.handle(), whole, from, to);
  }
}

void write_in_steps(const queue& on, const std::function<void(std::atomic<bool>& wrote)>& steps) {
  backend& driver = on.device().driver();
  std::atomic<bool> wrote{false};
  try {
    steps(wrote);
    return;
  } catch (const std::exception&) {
    if (!wrote || driver.is_lost()) throw;
  }
  try {
    steps(wrote);
  } catch (const device_error& cause) {
    driver.set_fault(cause.what());
    throw;
  }
}

}  // namespace twin::detail
