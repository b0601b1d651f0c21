#pragma once

#include <memory>
#include <vector>

#include "base/process.hpp"
#include "ops/fusion/deferred_result.hpp"

namespace twin::detail {

/// The deferred results of the process, oldest first. It bounds their number and the memory that
/// they alone keep alive. Its lock is never held while a result starts or is dropped.
class waiting_list {
 public:
  static constexpr int most_results = 64;

  static waiting_list& of_this_process() noexcept;

  waiting_list() noexcept;

  void add(deferred_result& result) noexcept;
  void remove(deferred_result& result) noexcept;

  /// Starts old results until one more may wait at `at`. False if one of them failed, which is left
  /// for its own user to learn. The caller must hold no reservation.
  [[nodiscard]] bool make_room(const place& at);

 private:
  using result_list = std::vector<std::shared_ptr<deferred_result>>;

  [[nodiscard]] result_list all();
  static void start_all(const queue* only);

  /// In a forked child, the parent's results start only if they are used. Call it under the lock.
  void forget_inherited() noexcept;

  fork_safe_mutex mutex_;
  int generation_ = process_generation();
  deferred_result* oldest_ = nullptr;
  deferred_result* newest_ = nullptr;
  std::atomic<int> count_{0};
  std::atomic<index> input_bytes_{0};  ///< Of the storages that they read, once for each input.
};

}  // namespace twin::detail
