#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "array/reservation.hpp"
#include "base/inline_arena.hpp"
#include "base/process.hpp"
#include "ops/fusion/formula.hpp"

namespace twin::detail {

/// The formula of an array that has not been computed, and the place where it will be. The array's
/// storage owns it. It is a reader of each input's storage, so that a write there starts it first,
/// and a member of the `waiting_list`.
///
/// It starts under a reservation that writes the result and reads the inputs. So a thread that has
/// reserved both, and finds it waiting, may use the formula in its place.
class deferred_result final : public deferred_work {
 public:
  deferred_result(const op_call& call, formula_writer& writer, term value, const array_ref& result);
  ~deferred_result() override;

  /// Makes one the work of its result. The caller must have reserved the inputs.
  static void publish(const std::shared_ptr<deferred_result>& work,
                      const array_ref& result) noexcept;

  void start(std::optional<unfused> why) override { run(why, nullptr); }
  void release_inputs(std::optional<unfused> why) override { settle(why, nullptr); }
  array_ref compute_into(const array_ref& from, const array_ref* to, const place* at,
                         source_line where) override;

  /// `release_inputs`. If its place is `awaited`, it runs there whichever thread this is.
  void settle(std::optional<unfused> why, const queue* awaited);

  /// Ends it, with `write` giving the whole result its values. The caller must have reserved the
  /// result for writing, and hold a reference to this.
  void complete(const array_ref& result, const std::function<void()>& write);

  [[nodiscard]] bool is_waiting() const noexcept { return state_ == state::waiting; }
  [[nodiscard]] const formula& recipe() const noexcept { return recipe_; }
  [[nodiscard]] const place& at() const noexcept { return at_; }

  /// How many times over other operations have computed it.
  std::atomic<float> uses{0};

  /// For the waiting list, whose lock guards them.
  deferred_result* older = nullptr;
  deferred_result* newer = nullptr;
  bool is_listed = false;

 private:
  enum class state : std::uint8_t { waiting, started, lost };

  /// As a reader of its inputs. Another thread may start it before it has joined them all.
  enum class listing : std::uint8_t { joining, joined, left };

  void run(std::optional<unfused> why, const queue* awaited);
  [[nodiscard]] place safe_place(const queue* awaited) const;
  void enqueue(const array_ref& result, const queue* awaited) const;
  [[nodiscard]] bool can_never_run() const;
  void stop_reading() noexcept;
  void count_slices(bool counts) noexcept;

  /// Calls `visit(owner, first, count)` for each run of inputs that have one storage.
  template <class Visit>
  void for_each_run(const Visit& visit) noexcept;

  const char* operation_;
  place at_;
  source_line where_;
  thread_key maker_ = this_thread_key();
  inline_arena<448> arena_;
  formula recipe_;
  std::pmr::vector<deferrals::reader> readers_;  ///< One for each input, under that one's lock.
  std::weak_ptr<const array_state> result_;
  std::atomic<state> state_{state::waiting};
  bool counts_slices_ = false;
  std::atomic<listing> listing_{listing::joining};
  std::exception_ptr loss_;  ///< Set before the state is `lost`.
};

}  // namespace twin::detail
