#include "ops/engine/cpu/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/sizes.hpp"
#include "ops/engine/cpu/table_loops.hpp"

namespace twin::detail {

namespace {

dense_loop loop_of(const program& all, const instruction& next) {
  int last = 0;
  while (last < 2 && next.arguments[last + 1] != instruction::none) ++last;
  const number_type given = all[next.arguments[last]].type;
  return next.function == map_function::cast ? conversion_loop(given, next.type)
                                             : function_loop(next.function, given);
}

index room(const instruction& each) noexcept { return each.is_effect() ? 0 : size_of(each.type); }

bool makes_booleans(const instruction& each) noexcept {
  return each.type == number_of(type_of<bool>);
}

/// Any stored byte but 0 is true, and the loops take only 0 and 1.
void read_booleans(const std::byte* from, index count, std::byte* to) noexcept {
  conversion_loop(number_type::u8, number_of(type_of<bool>))(to, &from, count);
}

}  // namespace

index interpreter::block_length_of(const program& steps) noexcept {
  index bytes = 0;
  for (const instruction& each : steps) bytes += room(each);
  index length = longest_block;
  while (length * bytes > index{sizeof(buffers_)}) length /= 2;
  return length;
}

interpreter::interpreter(const map_job& job, bool stores)
    : job_(job),
      length_(job.program.size() - (stores ? 0 : 1)),
      block_length_(block_length_of(job.program)) {
  const auto loops = std::ranges::count(job.program, opcode::apply, &instruction::op);
  share_bits_ = std::bit_width(unsigned_size(std::clamp<index>(loops, 1, 8))) - 1;
  std::byte* free = buffers_;
  for (int i = 0; i < length_; ++i) {
    const instruction& next = job.program[i];
    steps_[i] = {next.op == opcode::apply ? loop_of(job.program, next) : nullptr, free, free, 0,
                 nullptr};
    free += room(next) * block_length_;
    if (next.op == opcode::load || next.op == opcode::position || next.op == opcode::store) {
      views_[next.slot] = {job.loops, next.slot, job.data[next.slot], size_of(next.type)};
    }
  }
}

/// A value that the program ends by storing is made where it goes.
std::byte* interpreter::destination(int i, index first, index count) const noexcept {
  if (i + 2 == length_ && length_ == job_.program.size()) {
    const instruction& last = job_.program.back();
    if (last.op == opcode::store && std::cmp_equal(last.arguments[0], i)) {
      if (std::byte* const direct = views_[last.slot].in_place(first, count)) return direct;
    }
  }
  return steps_[i].buffer;
}

void interpreter::load(const instruction& next, step& own, index first, index count) {
  if (next.op == opcode::constant) {
    if (count <= own.filled) return;
    with_size(size_of(next.type), [&]<class T>(T) {
      std::fill_n(reinterpret_cast<T*>(own.buffer), count, job_.constant<T>(next.slot));
    });
    own.filled = count;
    return;
  }
  const strided_view& view = views_[next.slot];
  if (next.op == opcode::position) {
    view.read_offsets(first, count, reinterpret_cast<index*>(own.buffer));
  } else if (own.result = view.in_place(first, count); own.result == nullptr) {
    own.result = own.buffer;
    const std::byte* const repeated = view.repeated_element(first, count);
    if (repeated != nullptr && repeated == own.repeated && count <= own.filled) return;
    view.read(first, count, own.buffer);
    if (makes_booleans(next)) read_booleans(own.buffer, count, own.buffer);
    own.repeated = repeated;
    own.filled = count;
  } else if (makes_booleans(next)) {
    read_booleans(std::exchange(own.result, own.buffer), count, own.buffer);
    own.repeated = nullptr;
  } else if (count == block_length_) {
    ahead_.push_back({own.result + count * size_of(next.type), count * size_of(next.type)});
  }
}

/// A loop over a block in the cache leaves the memory idle, so before each, the processor is asked
/// for a share of the inputs' next blocks.
void interpreter::prefetch_share(int share) const noexcept {
  constexpr index line = 64;
  for (const auto& [next, bytes] : ahead_) {
    const index part = bytes >> share_bits_;
    for (index at = share * part; at < std::min((share + 1) * part, bytes); at += line) {
      __builtin_prefetch(next + at, 0, 2);
    }
  }
}

void interpreter::run(index first, index count) {
  ahead_.clear();
  int loops = 0;
  for (int i = 0; i < length_; ++i) {
    const instruction& next = job_.program[i];
    step& own = steps_[i];
    std::array<const std::byte*, 3> arguments{};
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (next.arguments[k] != instruction::none) arguments[k] = steps_[next.arguments[k]].result;
    }

    if (next.op == opcode::load || next.op == opcode::position || next.op == opcode::constant) {
      load(next, own, first, count);
    } else if (next.op == opcode::store) {
      const strided_view& view = views_[next.slot];
      if (view.in_place(first, count) != arguments[0]) view.write(first, count, arguments[0]);
    } else {
      std::byte* const out = destination(i, first, count);
      own.result = out;
      if (next.op == opcode::apply) {
        prefetch_share(loops++);
        own.loop(out, arguments.data(), count);
        continue;
      }
      const number_type element =
          next.op == opcode::search ? job_.program[next.arguments[0]].type : next.type;
      run_on_table(next, element, job_.constant<std::byte*>(next.slot), arguments, count, out);
      if (next.op == opcode::gather && makes_booleans(next)) read_booleans(out, count, out);
    }
  }
}

const std::byte* interpreter::values(index first, index count, index end) {
  if (first < block_first_ || first + count > block_end_) {
    block_first_ = first;
    block_end_ = std::min(first + block_length_, end);
    run(first, block_end_ - first);
  }
  const int last = job_.program.back().arguments[0];
  return steps_[last].result + (first - block_first_) * size_of(job_.program[last].type);
}

}  // namespace twin::detail
