#include "mpi/transit.hpp"

#include <atomic>
#include <mutex>

namespace twin::detail::mpi {

namespace {

/// It is never destroyed: MPI may use the memory until the process ends.
struct abandoned_list {
  static abandoned_list& get() {
    static auto& only = *new abandoned_list;
    return only;
  }

  std::mutex mutex;
  std::vector<std::unique_ptr<transit>> all;
  std::atomic<bool> has_any{false};
  bool watches_finalize = false;
};

/// MPI_Finalize calls this first. Waiting could hang, as a neighbour may never have begun.
int disown_abandoned(MPI_Comm /*self*/, int key, void* /*value*/, void* /*state*/) {
  free_abandoned();
  abandoned_list& list = abandoned_list::get();
  const std::scoped_lock lock(list.mutex);
  for (const std::unique_ptr<transit>& each : list.all) each->messages.disown();
  list.has_any = false;
  return MPI_Comm_free_keyval(&key);
}

}  // namespace

void keep_abandoned(std::unique_ptr<transit> abandoned) noexcept {
  if (!abandoned || !is_running() || abandoned->messages.test()) return;
  abandoned_list& list = abandoned_list::get();
  const std::scoped_lock lock(list.mutex);
  list.all.push_back(std::move(abandoned));
  list.has_any = true;
  if (std::exchange(list.watches_finalize, true)) return;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, disown_abandoned, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

void free_abandoned() noexcept {
  abandoned_list& list = abandoned_list::get();
  if (!list.has_any) return;
  const std::scoped_lock lock(list.mutex);
  std::erase_if(list.all,
                [](const std::unique_ptr<transit>& each) { return each->messages.test(); });
  list.has_any = !list.all.empty();
}

}  // namespace twin::detail::mpi
