#include "transfer/texture_state.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

texture_view whole_view(std::shared_ptr<texture_state> texture) {
  const texture_shape& shape = texture->shape();
  const auto extents = std::span(shape.extents).last(unsigned_size(shape.rank));
  return {std::move(texture), dense_geometry(extents, layout::row_major, 1, 1, "twin::texture")};
}

void check_format(texel_format format) {
  const index bits = 8 * format.channel.size;
  if ((bits == 8 || bits == 16 || bits == 32) &&
      (format.channels == 1 || format.channels == 2 || format.channels == 4)) {
    return;
  }
  fail<shape_error>(
      "twin::texture: a CUDA array holds 1, 2 or 4 channels of 8, 16 or 32 bits, but this {}-byte "
      "element is {} of {} bits; pad it, or use a type of its size, as uint2 for double",
      format.channels * format.channel.size, format.channels, bits);
}

/// Waits for `uses` and frees the texture, or defers that if a graph capture holds one of them up.
void free_texture(device_state& device, cudaArray* native, const std::vector<fence>& uses) noexcept
    try {
  try {
    for (const fence& use : uses) use.outlast();
    device.textures().destroy_texture(native);
  } catch (const access_error&) {
    device.deferred.add(uses, [&device, native, uses] { free_texture(device, native, uses); });
  }
} catch (const std::exception& cause) {
  warn("a texture that may still be in use was not freed", cause.what());
}

}  // namespace

texture_state::~texture_state() {
  if (!owned_ || (device_->has_memory() && device_->driver().is_inherited())) return;
  free_texture(*device_, native_, uses_);
}

void texture_state::note_use(const queue& user) {
  if (!owned_) return;
  fence now{user.timeline(), user.tick()};
  const std::scoped_lock lock(mutex_);
  std::erase_if(uses_, [&](const fence& use) {
    return (use.timeline == now.timeline && use.tick < now.tick) || use.poll();
  });
  uses_.push_back(std::move(now));
}

texture_view make_texture(const device& owner, texel_format format,
                          std::span<const index> extents) {
  check_format(format);
  device_state& state = owner.state();
  if (state.has_memory()) state.driver().require_usable();
  texture_shape shape{.rank = static_cast<int>(extents.size()),
                      .texel_size = format.channels * format.channel.size};
  std::ranges::copy_backward(extents, shape.extents.end());
  const std::array<index, 3> limits = state.textures().texture_limits(shape.rank);
  for (std::size_t d = 0; d < limits.size(); ++d) {
    if (shape.extents[d] < 0 || shape.extents[d] > limits[d]) {
      fail<shape_error>("twin::texture: the shape is {}, but {} allows from 0 to {}",
                        shape_text(extents), owner.name(),
                        shape_text(std::span(limits).last(extents.size())));
    }
  }
  // CUDA has no empty array, and an empty texture needs none.
  if (std::ranges::count(extents, 0) > 0) {
    return whole_view(std::make_shared<texture_state>(state, nullptr, shape, false));
  }
  state.deferred.run_ready();
  cudaArray* native = state.textures().create_texture(shape, format);
  if (native == nullptr) {
    fail<out_of_memory>("twin::texture: {} has no room for {} elements of {} bytes", owner.name(),
                        shape_text(extents), shape.texel_size);
  }
  return whole_view(std::make_shared<texture_state>(state, native, shape, true));
}

texture_view borrow_texture(cudaArray* native, const device& owner, index element_size, int rank) {
  if (native == nullptr) fail<access_error>("twin::texture::borrow: the handle is null");
  const texture_shape shape = owner.state().textures().describe_texture(native);
  if (shape.rank != rank || shape.texel_size != element_size) {
    fail<shape_error>(
        "twin::texture::borrow: expected rank {} and {}-byte elements, got rank {} and {}-byte "
        "elements",
        rank, element_size, shape.rank, shape.texel_size);
  }
  return whole_view(std::make_shared<texture_state>(owner.state(), native, shape, false));
}

cudaArray* native_of(const texture_view& view) noexcept { return view.texture->native(); }
device device_of(const texture_view& view) { return device(view.texture->device()); }

}  // namespace twin::detail
