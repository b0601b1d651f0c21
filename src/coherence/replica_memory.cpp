#include "coherence/replica_memory.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "device/block_cache.hpp"
#include "device/registry.hpp"
#include "memory/file_mapping.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

namespace {

/// Up to this size pinning is quick, so repeated copies of one part add up to it. In larger memory
/// only distinct pages count, and a few busy rows never pin the whole.
constexpr index most_pinned_by_repeats = 16 * MiB;

/// A whole page, so that the data can be guarded without its neighbours.
constexpr index checked_margin = 4 * KiB;

/// What a copy costs if it is staged, as the bytes of the pages that it touches, plus its latency.
index staging_cost(const strided_copy& copy) noexcept {
  const strided_copy whole = collapsed(copy);
  const index spanned = std::max(span_of(whole, side::from).bytes, span_of(whole, side::to).bytes);
  const index page = 4 * KiB;
  const bool sparse = whole.runs() < spanned / page;
  return 128 * KiB + (sparse ? std::max(whole.bytes(), whole.runs() * page) : spanned);
}

void check_space(const memory_space& found, const device_state* device, source_line location) {
  const device_state* holder = found.kind == memory_kind::device ? found.owner : nullptr;
  const bool mapped =
      device != nullptr && holder == nullptr &&
      (device->platform().traits().wraps_host_memory ||
       (found.kind == memory_kind::pinned && found.owner->kind() == device->kind()));
  const bool managed_on_host = device == nullptr && found.managed;
  if (holder == device || mapped || managed_on_host) return;
  fail<access_error>("twin: the memory given at {} for {} is in the memory of {}",
                     line_text(location), device ? device->name() : "the host",
                     holder ? holder->name() : "the host");
}

}  // namespace

replica_memory::foreign_state::foreign_state(foreign_memory given, const grid& shape,
                                             const indices& strides, index element_size,
                                             source_line location)
    : memory(std::move(given)),
      range(static_cast<std::byte*>(memory.data), shape, strides, element_size, location),
      space(classify(range.begin(), range.bytes())),
      pins(range.begin(), range.bytes(),
           memory.read_only ? page_access::read_only : page_access::read_write) {
  if (space.kind == memory_kind::pinned && !range.confirm_pinned_by_caller()) {
    space = {memory_kind::pageable};
  }
}

replica_memory::replica_memory(const queue* on, const grid& shape, index capacity_bytes,
                               first_use use)
    : device_(on ? &on->device() : nullptr),
      capacity_bytes_(capacity_bytes),
      margin_(is_checking() ? checked_margin : 0),
      strides_(shape.strides()) {
  if (on != nullptr) {
    on_device_ = device_block(*on, capacity_bytes, 2 * margin_);
    data_ = on_device_.data() + margin_;
  } else {
    on_host_ = host_block(capacity_bytes + 2 * margin_);
    data_ = on_host_.data() + margin_;
    holds_initial_zeros = on_host_.came_zeroed();
    if (pinned_parts::suits(capacity_bytes)) {
      parts_ = std::make_unique<pinned_parts>(on_host_.data(), capacity_bytes + 2 * margin_);
    }
  }
  if (is_checking()) start_checks(on != nullptr ? *on : host_queue(), capacity_bytes);
  if (use != first_use::sparse) expect_dense_use();
  if (on == nullptr) return;
  // The event lets another stream use other elements without waiting for the first use.
  born_ = use == first_use::write_all ? fence{on->timeline(), on->tick()} : on->marked_fence();
}

replica_memory::replica_memory(const queue& on, const box& window, index element_size)
    : device_(&on.device()),
      capacity_bytes_(window.volume() * element_size),
      strides_{},
      dense_(false),
      on_device_(on, capacity_bytes_) {
  data_ = on_device_.data();
  index stride = 1;
  for (int d = window.rank - 1; d >= 0; stride *= window.extent(d--)) {
    strides_[d] = stride;
    data_ -= window.lo[d] * stride * element_size;
  }
  if (is_checking()) start_checks(on, capacity_bytes_);
  born_ = on.marked_fence();
}

replica_memory::replica_memory(device_state& device, const grid& shape, index bytes,
                               index page_bytes, page_table::stamp now)
    : device_(&device), capacity_bytes_(bytes), strides_(shape.strides()) {
  const auto block = std::make_shared<paged_block>(device, bytes, page_bytes);
  pages_ = std::make_unique<paged_memory>(paged_memory{block, {block->page_count(), now}});
  data_ = block->data();
  if (is_checking()) start_checks(host_queue(), bytes);
}

void replica_memory::start_checks(const queue& on, index bytes) {
  checks = std::make_unique<memory_checks>();
  if (device_ == nullptr && dense_)
    checks->stale_pages.emplace(data_ - margin_, bytes + 2 * margin_);
  if (margin_ == 0) return;
  // Margins hold something that a stray write is unlikely to store.
  strided_copy margins{nullptr, data_ - margin_, margin_};
  margins.add_loop(2, 0, margin_ + bytes);
  const std::byte unlikely{0xA5};
  try {
    fill_memory(margins, {&unlikely, 1}, on);
  } catch (const device_error&) {  // NOLINT(bugprone-empty-catch): any contents will do
  }
}

replica_memory::replica_memory(device_state* device, foreign_memory memory, const grid& shape,
                               const indices& strides, index element_size, source_line location)
    : device_(device),
      data_(static_cast<std::byte*>(memory.data)),
      capacity_bytes_(shape.size() * element_size),
      strides_(strides),
      foreign_(std::make_unique<foreign_state>(std::move(memory), shape, strides, element_size,
                                               location)) {
  check_space(foreign_->space, device, location);
  for (int d = 0; d < shape.rank(); ++d) {
    if (shape.whole().extent(d) > 1 && strides[d] != shape.strides()[d]) dense_ = false;
  }
  if (is_checking()) start_checks(host_queue(), capacity_bytes_);
}

fence_set replica_memory::all_uses() const noexcept {
  fence_set result;
  finish_despite_bad_alloc([&] {
    result = uses.all();
    result.add(born_);
    if (!checks) return;
    for (const fence& each : checks->idle_copies.all()) result.add(each);
  });
  return result;
}

std::shared_ptr<queue> replica_memory::usable_home() const noexcept try {
  return device_->usable_queue_of(*born_.timeline);
} catch (const std::exception&) {
  return nullptr;
}

fence replica_memory::free_device_memory() noexcept {
  if (pages_) {
    paged_block::free_after(std::move(pages_->block), all_uses().all());
    pages_.reset();
  }
  if (on_device_.data() == nullptr) return {};
  // A small block stays with the stream that made it, whose next temporary will want it.
  if (capacity_bytes_ <= block_cache::largest_small_block && margin_ == 0 &&
      uses.all_precede(born_.timeline.get())) {
    if (const std::shared_ptr<queue> on = usable_home()) {
      on_device_.free_on(*on);
      return {on->timeline(), on->timeline()->tick()};
    }
  }
  return on_device_.free_after(all_uses().all());
}

replica_memory::~replica_memory() {
  // The pages must be open before they go to anybody else.
  if (checks) checks->stale_pages.reset();
  free_device_memory();
  if (!on_host_ && !foreign_) return;
  const fence_set outstanding = all_uses();
  try {
    for (const fence& use : outstanding.all()) {
      if (on_host_) {
        on_host_.keep_until(use);
      } else {
        use.outlast();
      }
    }
  } catch (const std::exception& cause) {
    warn("wrapped memory may still be in use by a device", cause.what());
  }
}

void replica_memory::expect_dense_use() const noexcept {
  if (on_host_) on_host_.expect_dense_use();
}

bool replica_memory::is_worth_pinning(const strided_copy& copy, side end) {
  const index enough = capacity_bytes_ / pin_fraction;
  return (capacity_bytes_ <= most_pinned_by_repeats
              ? staged_bytes_ += staging_cost(copy)
              : touched_.add(data_, capacity_bytes_, copy, end, enough)) >= enough;
}

memory_space replica_memory::space_for(device_state& other, const strided_copy& copy, side end,
                                       bool pin_now) {
  if (device_ != nullptr) return {memory_kind::device, device_};
  const memory_space pinned{memory_kind::pinned, &other};
  const memory_space pageable{memory_kind::pageable};

  if (parts_) return parts_->prepare(other, copy, end, pin_now) ? pinned : pageable;
  if (!foreign_) {
    if (on_host_.is_pinned_for(other)) return pinned;
    const bool wanted = pin_now || is_worth_pinning(copy, end);
    return wanted && on_host_.pin(other, pin_limit::obeyed) ? pinned : pageable;
  }

  if (foreign_->space.managed) return pageable;
  if (foreign_->space.kind == memory_kind::pinned) return foreign_->space;
  return foreign_->pins.holds_for(other) ? pinned : pageable;
}

bool replica_memory::pin_for(device_state& device) {
  if (parts_) return parts_->pin_all(device);
  if (!foreign_) return on_host_.pin(device, pin_limit::obeyed);
  // Pinning a mapped file would read it all into memory, and for writing would dirty it all.
  if (foreign_->space.managed || file_mapping::holds(data_)) return false;
  return foreign_->space.kind == memory_kind::pinned ||
         foreign_->pins.ensure(device, pin_limit::obeyed);
}

}  // namespace twin::detail
