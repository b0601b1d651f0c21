#include "mpi/channel.hpp"

#include <twin/detail/launch_core.hpp>
#include <twin/mpi/ranks.hpp>

namespace twin::detail::mpi {

namespace {

bool has_own_memory(const place& at) { return at.device().kind() != device_kind::cpu; }

bool goes_direct(const device& from) {
  using twin::mpi::transport;
  const transport chosen = twin::mpi::current_transport();
  if (chosen != transport::automatic) return chosen == transport::direct;
  return from.kind() == device_kind::cuda && twin::mpi::is_cuda_aware();
}

/// Runs `step`, and keeps the first failure rather than throw it.
template <class Step>
void attempt(std::exception_ptr& failure, const Step& step) noexcept {
  try {
    step();
  } catch (...) {
    if (!failure) failure = std::current_exception();
  }
}

/// A CUDA-aware MPI works on the thread's current GPU.
void make_current(std::optional<cuda_launch>& guard, const place& handover) {
  if (handover.device().kind() == device_kind::cuda) guard.emplace(handover);
}

}  // namespace

void channel::make_buffers(const array_ref& local, source_line where) {
  const auto make = [&](array_ref& buffer, const std::vector<message>& messages, const char* role) {
    if (buffer || messages.empty()) return;
    const index bytes = bytes_of(messages);
    buffer = make_array(type_of<std::byte>, {&bytes, 1}, layout::row_major, where);
    const std::string owner = label_of(local);
    set_label(buffer, owner.empty() ? role : fmt::format("{} of {}", role, owner));
  };
  make(outgoing_, packer_->sends, "outgoing halo");
  make(incoming_, packer_->receives, "incoming halo");
}

const stream& channel::side_stream(const device& owner) {
  if (!side_ || side_->device() != owner) side_.emplace(owner);
  return *side_;
}

// The kernels run on the caller's stream, where they cannot be kept waiting by a long kernel that
// fills the device. Only the copies, which have engines of their own, run beside that stream.
void channel::pack(round& now) {
  const call& how = now.how;
  const bool on_device = has_messages() && has_own_memory(how.at);
  const bool direct = on_device && goes_direct(how.at.device());
  packer_->pack(outgoing_, how);
  if (direct) {
    // Opening the scopes now makes the side stream follow the packing, and nothing later.
    now.handover = now.overlapped ? side_stream(how.at.device()) : how.at;
    open_incoming(now);
    open_outgoing(now);
  } else if (on_device && now.overlapped && outgoing_) {
    prefetch(outgoing_, host, how.where);
  }
}

void channel::post(round& now) {
  now.is_posted = true;
  if (!has_messages()) return;
  transit& carried = *now.carried;
  const bool direct = !now.handover.is_host();
  std::optional<cuda_launch> current;
  attempt(now.failure, [&] {
    if (direct) {
      make_current(current, now.handover);
      now.handover.stream().synchronize(now.how.where);
    } else if (!now.failure) {
      open_incoming(now);
    }
  });

  if (now.failure) carried.sink.resize(static_cast<std::size_t>(bytes_of(packer_->receives)));
  for (const message& each : packer_->receives) {
    std::byte* const buffer = now.failure ? carried.sink.data() : carried.incoming->data();
    carried.messages.receive(buffer + each.offset, datatype(each.bytes), each.peer);
  }

  if (!direct && !now.failure) attempt(now.failure, [&] { open_outgoing(now); });
  for (const message& each : packer_->sends) {
    const std::byte* const data = now.failure ? nullptr : carried.outgoing->data() + each.offset;
    carried.messages.send(data, datatype(now.failure ? 0 : each.bytes), each.peer);
  }
}

// It is not overwritten, as a neighbour that fails leaves its part unwritten. Nothing moves for it:
// the last exchange left it current here.
void channel::open_incoming(round& now) const {
  if (!incoming_) return;
  now.carried->incoming.emplace(incoming_, access_mode::read_write, now.handover, now.how.where,
                                now.how.operation);
}

void channel::open_outgoing(round& now) const {
  if (!outgoing_) return;
  now.carried->outgoing.emplace(outgoing_, access_mode::read, now.handover, now.how.where,
                                now.how.operation);
}

void channel::complete(round& now) {
  if (!has_messages()) return;
  std::optional<cuda_launch> current;
  attempt(now.failure, [&] { make_current(current, now.handover); });
  const std::vector<MPI_Status> statuses = now.carried->messages.wait();
  now.carried.reset();
  if (now.failure) return;
  for (std::size_t i = 0; i < packer_->receives.size(); ++i) {
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&statuses[i], MPI_BYTE, &bytes);
    if (bytes != 0) continue;
    refuse<communication_error>(now.how.operation, "rank {} failed, and sent nothing to rank {}",
                                packer_->receives[i].peer, ranks_->rank());
  }
}

void channel::give_up(round& now) noexcept {
  keep_abandoned(std::move(now.carried));
  outgoing_.reset();
  incoming_.reset();
}

void channel::begin(const array_ref& local, bool overlapped, const call& how) {
  free_abandoned();
  round now{how, overlapped};
  if (has_messages()) {
    now.carried = std::make_unique<transit>(requests(*ranks_, tag_, how.operation));
  }
  attempt(now.failure, [&] {
    make_buffers(local, how.where);
    pack(now);
  });
  // On a device the messages can only start once the host has waited for the packing.
  if (!has_own_memory(how.at)) attempt(now.failure, [&] { post(now); });
  round_ = std::move(now);
}

void channel::end(source_line where) {
  round now = *std::exchange(round_, std::nullopt);
  now.how.where = where;
  const call& how = now.how;
  try {
    require_running(how.operation);
    if (!now.is_posted) post(now);
    complete(now);
    if (now.failure) std::rethrow_exception(now.failure);
    if (now.overlapped && incoming_ && now.handover.is_host() && has_own_memory(how.at)) {
      prefetch(incoming_, side_stream(how.at.device()), where);
    }
    packer_->unpack(incoming_, how);
  } catch (...) {
    give_up(now);
    throw;
  }
}

void channel::abandon() noexcept {
  round now = *std::exchange(round_, std::nullopt);
  if (!now.is_posted && is_running()) attempt(now.failure, [&] { post(now); });
  give_up(now);
}

}  // namespace twin::detail::mpi
