// Gathering to one rank, and scattering from it. That rank's messages are boxes of the whole array
// in place, so it needs no second copy.

#include <algorithm>
#include <twin/detail/read_out.hpp>

#include "mpi/parcel.hpp"
#include "mpi/share.hpp"

namespace twin::detail::mpi {

namespace {

void require_rank(const communicator& ranks, int root, const char* operation) {
  if (root >= 0 && root < ranks.size()) return;
  refuse<shape_error>(operation, "the root is rank {}, but there are {} ranks", root, ranks.size());
}

/// Every rank's `own` on the root, and nothing on the others.
std::vector<part> parts_at_root(const communicator& ranks, const part& own, int root,
                                const char* operation) {
  std::vector<part> all(ranks.rank() == root ? ranks.size() : 0);
  check(MPI_Gather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, root,
                   ranks.native()),
        operation);
  return all;
}

/// Calls `use(address, type, rank)` for each part that has elements, as it lies in `whole`.
template <class Use>
void for_each_part(const std::vector<part>& parts, const access& whole, index element_size,
                   const Use& use) {
  for (int rank = 0; rank < std::ssize(parts); ++rank) {
    if (parts[rank].size() == 0) continue;
    const geometry box = sliced(whole.elements(), parts[rank].selectors());
    use(whole.data() + box.offset * element_size, datatype(box, element_size), rank);
  }
}

}  // namespace

array_ref gather(const share_ref& ref, std::span<const index> origin,
                 std::span<const index> extents, int root, source_line where) {
  const call how{"twin::mpi::gather", host, where};
  const share& self = share_of(ref);
  const communicator& ranks = self.ranks;
  const element_type type = self.local->type;
  const std::string request =
      fmt::format("{} from ({}) for rank {}", shape_text(extents), fmt::join(origin, ", "), root);
  ranks.require_same<shape_error>(how.operation, "the request", request);
  require_rank(ranks, root, how.operation);
  part wanted{self.whole.rank};
  for (int d = 0; d < wanted.rank; ++d) {
    if (origin[d] < 0 || extents[d] < 0 || extents[d] > self.whole.extents[d] - origin[d]) {
      refuse<shape_error>(how.operation, "{} is out of the bounds of {}", request,
                          shape_text(self.whole.dimensions()));
    }
    wanted.origin[d] = origin[d];
    wanted.extents[d] = extents[d];
  }

  const part own = wanted.common_with(self.block());
  const std::vector<part> parts = parts_at_root(ranks, own.within(wanted), root, how.operation);
  parcel packed;
  array_ref result;
  step_scopes scopes(how, 1);
  const access* whole = nullptr;
  ranks.agree(how.operation, [&] {
    if (own.size() > 0) {
      const array_ref elements = slice(self.interior, own.within(self.block()).selectors());
      packed = parcel(elements, layout::row_major, where);
      packed.fill_from(elements, where);
    }
    const part kept = ranks.rank() == root ? wanted : part{wanted.rank};
    result = make_array(type, kept.dimensions(), layout::row_major, where);
    whole = &scopes.open(result, access_mode::overwrite);
  });

  requests messages(ranks, tag::collect, how.operation);
  for_each_part(parts, *whole, type.size, [&](std::byte* at, const datatype& box, int rank) {
    messages.receive(at, box, rank);
  });
  if (packed.bytes() > 0) messages.send(packed.data(), datatype(packed.bytes()), root);
  messages.wait();
  return result;
}

void scatter(const share_ref& ref, const array_ref& source, int root, const call& how) {
  const share& self = share_of(ref);
  const communicator& ranks = self.ranks;
  ranks.require_same<shape_error>(how.operation, "the root", std::to_string(root));
  require_rank(ranks, root, how.operation);

  const std::vector<part> parts = parts_at_root(ranks, self.block(), root, how.operation);
  parcel packed;
  std::optional<access> whole;
  ranks.agree(how.operation, [&] {
    require_writable(self.interior, how);
    packed = parcel(self.interior, layout::row_major, how.where);
    if (ranks.rank() != root) return;
    if (!std::ranges::equal(source->elements.dimensions(), self.whole.dimensions())) {
      refuse<shape_error>(how.operation, "the shapes differ: the source is {}; the target is {}",
                          shape_text(source->elements.dimensions()),
                          shape_text(self.whole.dimensions()));
    }
    whole.emplace(without_stale_gaps(source, how.where), access_mode::read, host, how.where,
                  how.operation);
  });

  requests messages(ranks, tag::collect, how.operation);
  if (packed.bytes() > 0) messages.receive(packed.data(), datatype(packed.bytes()), root);
  if (whole) {
    for_each_part(
        parts, *whole, source->type.size,
        [&](std::byte* at, const datatype& box, int rank) { messages.send(at, box, rank); });
  }
  messages.wait();
  whole.reset();
  ranks.agree(how.operation, [&] { packed.empty_into(self.interior, how); });
}

}  // namespace twin::detail::mpi
