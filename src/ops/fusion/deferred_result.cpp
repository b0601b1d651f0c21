#include "ops/fusion/deferred_result.hpp"

#include <algorithm>
#include <cassert>
#include <twin/error.hpp>
#include <twin/stream.hpp>

#include "array/view_lifetime.hpp"
#include "device/recording.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/fusion/fused_inputs.hpp"
#include "ops/fusion/waiting_list.hpp"

namespace twin::detail {

namespace {

storage& storage_of(const array_ref& array) noexcept { return *view_of(*array).owner; }

bool is_slice(const formula::input& input) noexcept {
  return input.array.get() != &storage_of(input.array).whole();
}

}  // namespace

deferred_result::deferred_result(const op_call& call, formula_writer& writer, term value,
                                 const array_ref& result)
    : operation_(call.operation),
      at_(call.at),
      where_(call.where),
      recipe_(writer.finish(value, call.where, arena_)),
      readers_(recipe_.inputs.size(), &arena_),
      result_(result) {}

template <class Visit>
void deferred_result::for_each_run(const Visit& visit) noexcept {
  for (std::size_t first = 0, end = 0; first < readers_.size(); first = end) {
    storage& owner = storage_of(recipe_.inputs[first].array);
    while (end < readers_.size() && &storage_of(recipe_.inputs[end].array) == &owner) ++end;
    visit(owner, first, end - first);
  }
}

deferred_result::~deferred_result() {
  stop_reading();
  if (!counts_slices_) return;
  for_each_run([&](storage& owner, std::size_t first, std::size_t count) {
    const auto run = std::span(recipe_.inputs).subspan(first, count);
    const auto slices = static_cast<int>(std::ranges::count_if(run, is_slice));
    if (slices == 0) return;
    const array_ref whole = whole_of(run.front().array);
    for (formula::input& each : run) each.array = nullptr;
    owner.count_deferred_slices(-slices);
  });
}

void deferred_result::count_slices(bool counts) noexcept {
  counts_slices_ = counts;
  for_each_run([&](storage& owner, std::size_t first, std::size_t count) {
    const auto slices = static_cast<int>(
        std::ranges::count_if(std::span(recipe_.inputs).subspan(first, count), is_slice));
    if (slices > 0) owner.count_deferred_slices(counts ? slices : -slices);
  });
}

void deferred_result::publish(const std::shared_ptr<deferred_result>& work,
                              const array_ref& result) noexcept {
  deferred_result& self = *work;
  storage_of(result).set_deferred(work);
  if (std::ranges::any_of(self.recipe_.inputs, is_slice)) self.count_slices(true);
  for (std::size_t i = 0; i < self.readers_.size(); ++i) {
    self.readers_[i] = {&view_of(*self.recipe_.inputs[i].array).cover, &self};
  }
  self.for_each_run([&](storage& owner, std::size_t first, std::size_t count) {
    owner.add_readers(std::span(self.readers_).subspan(first, count));
  });
  waiting_list::of_this_process().add(self);
  self.listing_.store(listing::joined, std::memory_order_release);
}

void deferred_result::stop_reading() noexcept {
  const listing before = listing_.load(std::memory_order_acquire);
  if (before == listing::left) return;
  for_each_run([&](storage& owner, std::size_t first, std::size_t count) {
    owner.remove_readers(std::span(readers_).subspan(first, count));
  });
  waiting_list::of_this_process().remove(*this);
  if (before == listing::joined) listing_.store(listing::left, std::memory_order_release);
}

bool deferred_result::can_never_run() const {
  const device_state* const device = memory_owner(at_);
  return (device != nullptr && device->driver().is_lost()) ||
         std::ranges::any_of(recipe_.inputs, [](const formula::input& each) {
           return storage_of(each.array).has_lost_replica();
         });
}

place deferred_result::safe_place(const queue* awaited) const {
  device_state* const device = memory_owner(at_);
  if (device == nullptr || at_.queue().get() == awaited) return at_;
  // A stream's own thread may begin a capture at any moment, so no other enqueues this there.
  const bool is_anothers = at_.queue() != device->default_queue() && maker_ != this_thread_key();
  if (!is_anothers && !at_.queue()->is_blocked()) return at_;
  return twin::stream(device->service_queue());
}

void deferred_result::enqueue(const array_ref& result, const queue* awaited) const {
  expression work(result->elements.dimensions());
  work.store(result, formula_writer(work).write(recipe_, {}, result->elements.rank));
  evaluate({operation_, safe_place(awaited), where_}, work);
}

void deferred_result::complete(const array_ref& result, const std::function<void()>& write) {
  storage& target = storage_of(result);
  target.set_deferred_running_here(true);
  try {
    write();
  } catch (...) {
    target.set_deferred_running_here(false);
    throw;
  }
  state_ = state::started;
  target.set_deferred(nullptr);
  stop_reading();
}

void deferred_result::run(std::optional<unfused> why, const queue* awaited) {
  assert(!operand_reservation::is_held());
  const recording::pause runs_now;
  if (const array_ref result = result_.lock(); result && state_ != state::started) {
    fixed_list<operand_reservation::use, most_operands + 1> operands;
    operands.push_back({result.get(), true, this});
    for (const formula::input& each : recipe_.inputs) operands.push_back(reading(each.array));
    const operand_reservation reserved(operands);
    if (state_ == state::lost) std::rethrow_exception(loss_);
    if (state_ == state::waiting) {
      try {
        const auto write = [&] { enqueue(result, awaited); };
        complete(result, std::cref(write));
      } catch (const device_error&) {
        if (can_never_run()) {
          loss_ = std::current_exception();
          state_ = state::lost;
          count_slices(false);  // It stays for as long as its result does.
        }
        throw;
      }
      if (why) record_unfused(where_, *why);
      return;
    }
  }
  stop_reading();
}

void deferred_result::settle(std::optional<unfused> why, const queue* awaited) {
  try {
    run(why, awaited);
  } catch (const device_error&) {
    if (state_ != state::lost) throw;
    stop_reading();
  }
}

array_ref deferred_result::compute_into(const array_ref& from, const array_ref* to, const place* at,
                                        source_line where) {
  if (at == nullptr && safe_place(nullptr) != at_) return nullptr;
  const op_call call{to != nullptr ? "twin::copy" : "twin::clone", at != nullptr ? *at : at_,
                     where};
  fused_inputs inputs(call, std::array{argument::of_array(from)}, to);
  const std::span<const index> extents = from->elements.dimensions();
  const bool fits = to == nullptr || ((*to)->type == from->type &&
                                      std::ranges::equal((*to)->elements.dimensions(), extents));
  if (!fits || !inputs.is_fused(from)) return nullptr;
  array_ref out = to != nullptr ? *to : new_array(call, from->type, extents, from->layout);
  inputs.begin(extents);
  inputs.store(out, inputs.load(from));
  return out;
}

}  // namespace twin::detail
