#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "array/reservation.hpp"
#include "ops/fusion/formula.hpp"

namespace twin::detail {

/// The formula of an array that has not been computed, and the place where it will be. The array's
/// storage owns it. It is a reader of each input's storage, so that a write there starts it first,
/// and a member of the `waiting_list`.
///
/// It starts under a reservation that writes the result and reads the inputs. So a thread that has
/// reserved both, and finds it waiting, may use the formula in its place.
class deferred_result final : public deferred_work,
                              public std::enable_shared_from_this<deferred_result> {
 public:
  deferred_result(const op_call& call, formula recipe, const array_ref& result);
  ~deferred_result() override;

  /// Makes it the work of its result. The caller must have reserved the inputs.
  void publish(const array_ref& result) noexcept;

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

  void run(std::optional<unfused> why, const queue* awaited);
  [[nodiscard]] place safe_place(const queue* awaited) const;
  void enqueue(const array_ref& result, const queue* awaited) const;
  [[nodiscard]] bool can_never_run() const;
  void stop_reading() noexcept;
  void count_slices(bool counts) noexcept;

  const char* operation_;
  place at_;
  source_line where_;
  pthread_t maker_ = pthread_self();
  formula recipe_;
  std::vector<deferrals::reader> readers_;  ///< One for each input, under that one's lock.
  std::weak_ptr<const array_state> result_;
  std::atomic<state> state_{state::waiting};
  bool counts_slices_ = false;
  std::exception_ptr loss_;  ///< Set before the state is `lost`.
};

}  // namespace twin::detail
