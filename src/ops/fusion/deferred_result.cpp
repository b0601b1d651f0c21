#include "ops/fusion/deferred_result.hpp"

#include <algorithm>
#include <cassert>
#include <twin/error.hpp>
#include <twin/stream.hpp>

#include "array/view_lifetime.hpp"
#include "base/finally.hpp"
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

deferred_result::deferred_result(const op_call& call, formula recipe, const array_ref& result)
    : operation_(call.operation),
      at_(call.at),
      where_(call.where),
      recipe_(std::move(recipe)),
      readers_(recipe_.inputs.size()),
      result_(result) {}

deferred_result::~deferred_result() {
  stop_reading();
  if (!counts_slices_) return;
  for (formula::input& each : recipe_.inputs) {
    if (!is_slice(each)) continue;
    const array_ref whole = whole_of(std::exchange(each.array, nullptr));
    storage_of(whole).count_deferred_slices(-1);
  }
}

void deferred_result::count_slices(bool counts) noexcept {
  counts_slices_ = counts;
  for (const formula::input& each : recipe_.inputs) {
    if (is_slice(each)) storage_of(each.array).count_deferred_slices(counts ? 1 : -1);
  }
}

void deferred_result::publish(const array_ref& result) noexcept {
  const std::shared_ptr<deferred_result> self = shared_from_this();
  storage_of(result).set_deferred(self);
  count_slices(true);
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    const array_ref& input = recipe_.inputs[i].array;
    storage_of(input).add_reader(readers_[i], view_of(*input), self);
  }
  waiting_list::of_this_process().add(*this);
}

void deferred_result::stop_reading() noexcept {
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    storage_of(recipe_.inputs[i].array).remove_reader(readers_[i]);
  }
  waiting_list::of_this_process().remove(*this);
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
  const bool is_anothers = at_.queue() != device->default_queue() && maker_ != pthread_self();
  if (!is_anothers && !at_.queue()->timeline()->is_capturing()) return at_;
  return twin::stream(device->service_queue());
}

void deferred_result::enqueue(const array_ref& result, const queue* awaited) const {
  expression work(result->elements.dimensions());
  work.store(result, formula_writer(work).write(recipe_, {}, result->elements.rank));
  evaluate({operation_, safe_place(awaited), where_}, work);
}

void deferred_result::complete(const array_ref& result, const std::function<void()>& write) {
  storage& target = storage_of(result);
  {
    target.set_deferred_running_here(true);
    const finally done([&] { target.set_deferred_running_here(false); });
    write();
  }
  state_ = state::started;
  target.set_deferred(nullptr);
  stop_reading();
}

void deferred_result::run(std::optional<unfused> why, const queue* awaited) {
  assert(!operand_reservation::is_held());
  if (const array_ref result = result_.lock(); result && state_ != state::started) {
    std::vector<operand_reservation::use> operands{{result.get(), true, this}};
    for (const formula::input& each : recipe_.inputs) operands.push_back(reading(each.array));
    const operand_reservation reserved(operands);
    if (state_ == state::lost) std::rethrow_exception(loss_);
    if (state_ == state::waiting) {
      try {
        complete(result, [&] { enqueue(result, awaited); });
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
