#include "device/queue.hpp"

#include <typeinfo>

#include "base/text.hpp"
#include "device/device_state.hpp"

namespace twin::detail {

queue::queue(device_state& owner, stream_handle handle, kind what)
    : device_(&owner),
      handle_(handle),
      kind_(what),
      number_(what == kind::default_stream ? 0 : owner.next_stream_number()),
      line_(owner.has_memory() ? std::make_shared<timeline>(owner.driver(), handle) : nullptr) {}

queue::~queue() {
  if (!line_) return;
  line_->detach_stream();
  if (kind_ != kind::borrowed && !line_->device().is_inherited()) {
    line_->device().destroy_stream(handle_);
  }
}

std::string queue::name() const {
  return number_ == 0 ? device_->name() : fmt::format("{} stream {}", device_->name(), number_);
}

bool queue::is_capturing() const {
  return line_ && (kind_ == kind::owned || kind_ == kind::borrowed) &&
         line_->device().is_capturing(handle_);
}

void queue::begin_work() const {
  if (!line_) return;
  line_->device().require_usable();
  if (is_capturing()) {
    fail<access_error>(
        "twin: {} is being captured into a graph; open scopes before the capture, keep them open "
        "until it ends, and open them again around each replay",
        name());
  }
  line_->begin_work();
}

std::uint64_t queue::tick() const noexcept {
  const std::uint64_t now = line_->tick();
  if (kind_ == kind::borrowed ? open_scopes_ == 0 : line_->records_eagerly()) line_->mark();
  return now;
}

fence queue::marked_fence() const noexcept {
  if (!line_) return {};
  fence now{line_, line_->tick()};
  line_->mark();
  return now;
}

void queue::follow(const fence& earlier) const {
  if (earlier.line == line_ || earlier.known_done()) return;
  const backend& theirs = earlier.line->device();
  if (backend* ours = line_ ? &line_->device() : nullptr; ours && typeid(*ours) == typeid(theirs)) {
    earlier.line->make_stream_wait(earlier.tick, *ours, handle_);
  } else {
    earlier.wait();
  }
}

void queue::synchronize() const {
  if (!line_) return;
  line_->device().require_usable();
  const std::uint64_t last = line_->last_tick();
  line_->device().synchronize_stream(handle_);
  line_->note_reached(last);
}

}  // namespace twin::detail
