#include "transfer/untracked_copy.hpp"

#include <optional>

#include "device/cpu/soft_texture.hpp"
#include "memory/device_block.hpp"
#include "region/grid.hpp"
#include "transfer/routing.hpp"
#include "transfer/texture_state.hpp"

namespace twin::detail {

namespace {

progress copy_linear(const memory_view& from, const memory_view& to, index element_size,
                     copy_options options, const queue& on) {
  strided_copy copy{from.base + from.bytes.offset, to.base + to.bytes.offset, element_size};
  for (int d = 0; d < to.bytes.rank; ++d) {
    copy.add_loop(to.bytes.extents[d], from.bytes.strides[d], to.bytes.strides[d]);
  }
  return carry_out({copy, from.space, to.space, options.may_overlap, options.pageable_stays}, on);
}

/// The box of a texture that a view covers. A copy engine moves only whole boxes, so a view with
/// steps, or memory that the engine cannot address, goes through a packed copy of the box.
class texel_box {
 public:
  explicit texel_box(const texture_view& view)
      : view_(&view),
        texels_(view.texture->shape().extents, layout::row_major),
        box_(texels_.cover(view.elements)),
        size_(view.texture->shape().texel_size) {}

  [[nodiscard]] texture_state& texture() const noexcept { return *view_->texture; }
  [[nodiscard]] const box& texels() const noexcept { return box_; }
  [[nodiscard]] index bytes() const noexcept { return box_.volume() * size_; }
  [[nodiscard]] bool is_filled() const noexcept { return view_->elements.size() == box_.volume(); }

  /// Whether the view is the box itself, walked forward.
  [[nodiscard]] bool is_plain() const noexcept {
    return is_filled() && view_->elements.offset == texels_.offset_of(box_.lo);
  }

  [[nodiscard]] dma_copy::end end() const noexcept {
    return {.texture = texture().native(), .origin = {box_.lo[0], box_.lo[1], box_.lo[2]}};
  }

  [[nodiscard]] dma_copy::end packed_end(const scratch& packed) const noexcept {
    return {memory_kind::device, packed.data(), box_.extent(2) * size_, box_.extent(1)};
  }

  /// The view's own elements within a packed copy of the box.
  [[nodiscard]] memory_view packed_view(const scratch& packed) const noexcept {
    const indices strides{box_.extent(1) * box_.extent(2) * size_, box_.extent(2) * size_, size_};
    const auto position = [&](index offset) {
      return texels_.dot(texels_.point_at(offset), strides) - texels_.dot(box_.lo, strides);
    };
    const geometry& elements = view_->elements;
    geometry bytes = elements;
    bytes.offset = position(elements.offset);
    for (int d = 0; d < bytes.rank; ++d) {
      const index next = elements.offset + (elements.extents[d] > 1 ? elements.strides[d] : 0);
      bytes.strides[d] = position(next) - bytes.offset;
    }
    return {packed.data(), bytes, packed.space()};
  }

  /// `linear` as the other end of one DMA copy of the box, if it can be.
  [[nodiscard]] std::optional<dma_copy::end> direct_end(const memory_view& linear,
                                                        bool pageable_allowed) const {
    device_state& device = texture().device();
    const memory_kind kind = kind_seen_by(device, linear.space);
    const bool reachable =
        kind == memory_kind::pinned || linear.space.owner == &device ||
        (kind == memory_kind::pageable && pageable_allowed && bytes() <= max_pageable_dma_bytes);
    if (!reachable || !is_plain()) return std::nullopt;

    // The dimensions longer than one pair up in order. The others take the stride that fits best.
    std::array<index, 3> strides{};
    index tight = size_;
    for (int d = 2, theirs = linear.bytes.rank; d >= 0; --d) {
      strides[d] = tight;
      if (box_.extent(d) > 1) {
        while (linear.bytes.extents[--theirs] == 1) {
        }
        strides[d] = linear.bytes.strides[theirs];
      }
      if (strides[d] < tight) return std::nullopt;
      tight = strides[d] * box_.extent(d);
    }
    if (box_.extent(1) == 1) strides[1] = strides[0];
    std::byte* const data = linear.base + linear.bytes.offset;
    if (strides[2] != size_ || strides[1] > device.driver().limits().max_pitch ||
        strides[0] % strides[1] != 0 || strides[1] % size_ != 0 ||
        reinterpret_cast<std::uintptr_t>(data) % unsigned_size(size_) != 0) {
      return std::nullopt;
    }
    return dma_copy::end{kind, data, strides[1], strides[0] / strides[1]};
  }

  /// Both copy the box, as the backend's calls of these names do.
  void dma(const dma_copy::end& from, const dma_copy::end& to, const queue& on) const {
    on.device().driver().dma(on.handle(), copy_between(from, to));
    texture().note_use(on);
  }
  [[nodiscard]] bool try_dma(const dma_copy::end& from, const dma_copy::end& to,
                             const queue& on) const {
    if (!on.device().driver().try_dma(on.handle(), copy_between(from, to))) return false;
    texture().note_use(on);
    return true;
  }

  [[nodiscard]] index texel_size() const noexcept { return size_; }

 private:
  [[nodiscard]] dma_copy copy_between(const dma_copy::end& from,
                                      const dma_copy::end& to) const noexcept {
    return {from, to, box_.extent(2) * size_, box_.extent(1), box_.extent(0), size_};
  }

  const texture_view* view_;
  grid texels_;
  box box_;
  index size_;
};

progress write_texture(const memory_view& from, const texel_box& to, copy_options options,
                       const queue& on) {
  if (device_holding(from.space) == nullptr) on.await_pageable_writes();
  return run_on(to.texture().device(), on, [&](const queue& runner) {
    const auto direct = to.direct_end(from, options.pageable_stays);
    if (direct && to.try_dma(*direct, to.end(), runner)) return progress::enqueued;
    const scratch packed(runner, to.bytes());
    if (!to.is_filled()) to.dma(to.end(), to.packed_end(packed), runner);
    const progress reached = copy_linear(from, to.packed_view(packed), to.texel_size(),
                                         {false, options.pageable_stays}, runner);
    to.dma(to.packed_end(packed), to.end(), runner);
    return std::min(reached, progress::waited);
  });
}

/// Calls `use` with the view's elements as linear memory on the texture's device.
template <class Use>
progress with_unpacked(const texel_box& from, const queue& runner, const Use& use) {
  const scratch packed(runner, from.bytes());
  from.dma(from.end(), from.packed_end(packed), runner);
  return use(from.packed_view(packed));
}

progress read_texture(const texel_box& from, const memory_view& to, const queue& runner) {
  const auto direct = from.direct_end(to, true);
  if (!direct || !from.try_dma(from.end(), *direct, runner)) {
    return with_unpacked(from, runner, [&](const memory_view& texels) {
      return copy_linear(texels, to, from.texel_size(), {false}, runner);
    });
  }
  if (direct->kind != memory_kind::pageable) return progress::enqueued;
  runner.synchronize();
  return progress::complete;
}

progress copy_between_textures(const texel_box& from, const texel_box& to, const queue& runner) {
  const box& source = from.texels();
  const box& target = to.texels();
  const bool same_texture = from.texture().native() == to.texture().native();
  if (&from.texture().device() == &to.texture().device() && from.is_plain() && to.is_plain() &&
      source.extent(1) == target.extent(1) && source.extent(2) == target.extent(2) &&
      !(same_texture && source.overlaps(target))) {
    from.dma(from.end(), to.end(), runner);
    to.texture().note_use(runner);
    return progress::enqueued;
  }
  return with_unpacked(from, runner, [&](const memory_view& texels) {
    return write_texture(texels, to, {}, runner);
  });
}

}  // namespace

copy_side copy_side::of(const texture_view& view) {
  const texture_state& texture = *view.texture;
  if (texture.device().has_memory()) {
    return {{nullptr, view.elements, {memory_kind::device, &texture.device()}}, &view};
  }
  geometry bytes = view.elements;
  bytes.offset *= texture.shape().texel_size;
  for (index& stride : bytes.strides) stride *= texture.shape().texel_size;
  return {{soft_texture_store::texels(texture.native()), bytes, {memory_kind::pageable}}};
}

progress copy_untracked(const copy_side& from, const copy_side& to, index element_size,
                        copy_options options, const queue& on) {
  if (from.texture == nullptr && to.texture == nullptr) {
    return copy_linear(from.memory, to.memory, element_size, options, on);
  }
  if (from.texture == nullptr)
    return write_texture(from.memory, texel_box(*to.texture), options, on);
  const texel_box source(*from.texture);
  return run_on(source.texture().device(), on, [&](const queue& runner) {
    return to.texture == nullptr ? read_texture(source, to.memory, runner)
                                 : copy_between_textures(source, texel_box(*to.texture), runner);
  });
}

}  // namespace twin::detail
