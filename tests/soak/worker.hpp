#pragma once

// One thread's random work.

#include <algorithm>
#include <array>
#include <random>

#include "kernels.hpp"
#include "model.hpp"

namespace soak {

class worker {
 public:
  static constexpr int private_count = 10;

  /// The most device memory that one step needs at once: a fused kernel's two inputs, its output
  /// and a temporary copy.
  static constexpr index most_bytes_needed = 4 * most_bytes;

  worker(commons& shared, int thread, std::uint64_t seed)
      : shared_(&shared), thread_(thread), random_(seed * thread_count + thread) {
    for (int i = 0; i < 3; ++i) streams_.emplace_back(any_device());
    for (int i = 0; i < private_count; ++i) own_.emplace_back(any_rows(), any_value(), any_place());
  }

  /// Throws if a value is wrong, or if the library does.
  void step() {
    struct action {
      const char* name;
      void (worker::*run)();
    };
    static constexpr std::array<action, 21> actions{{{"mix", &worker::mix},
                                                     {"mix", &worker::mix},
                                                     {"overwrite", &worker::overwrite},
                                                     {"read on the host", &worker::read_on_host},
                                                     {"write on the host", &worker::write_on_host},
                                                     {"get", &worker::get},
                                                     {"get", &worker::get},
                                                     {"set", &worker::set},
                                                     {"read and reset", &worker::read_and_reset},
                                                     {"copy", &worker::copy_between_arrays},
                                                     {"copy out", &worker::copy_out},
                                                     {"copy in", &worker::copy_in},
                                                     {"fill", &worker::fill},
                                                     {"compute", &worker::compute},
                                                     {"compute", &worker::compute},
                                                     {"use a result", &worker::use_result},
                                                     {"read a result", &worker::read_result},
                                                     {"prefetch", &worker::prefetch},
                                                     {"release", &worker::release},
                                                     {"resize or remake", &worker::change_array},
                                                     {"change stream", &worker::change_stream}}};
    const action& chosen = actions[below(actions.size())];
    const twin::use current(any_device_place());
    try {
      (this->*chosen.run)();
    } catch (const std::exception& cause) {
      throw std::runtime_error(std::string(chosen.name) + ": " + cause.what());
    }
  }

  void check_everything() {
    for (model& each : own_) window{&each, each.whole()}.expect(each.array.to_vector());
    for (std::size_t i = 0; i < shared_->divided.size(); ++i) {
      const window mine = shared_->share(i, thread_);
      mine.expect(mine.slice().to_vector());
    }
    if (!shared_->vast) return;
    const window band = shared_->vast_share(thread_);
    band.expect(band.slice().to_vector());
  }

 private:
  template <class Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(random_() % static_cast<std::uint64_t>(limit));
  }
  bool one_in(int n) { return below(n) == 0; }

  template <class Items>
  auto& any_of(Items& items) {
    return items[below(items.size())];
  }

  value any_value() { return static_cast<value>(random_()); }
  index any_rows() { return least_rows + below(most_rows - least_rows + 1); }
  twin::device any_device() { return one_in(4) ? any_of(shared_->devices) : shared_->devices[0]; }
  twin::place any_device_place() {
    return one_in(4) ? twin::place(any_device()) : any_of(streams_);
  }
  twin::place any_place() { return one_in(6) ? twin::host : any_device_place(); }

  static window all_of(model& which) { return {&which, which.whole()}; }

  window writable() {
    if (shared_->vast && one_in(2))
      return part_of(shared_->vast_share(thread_), most_rows, columns);
    return one_in(3) ? shared_->share(below(shared_->divided.size()), thread_)
                     : all_of(any_of(own_));
  }
  window readable() { return one_in(3) ? all_of(any_of(shared_->constant)) : writable(); }

  window part_of(const window& all, index height, index width) {
    return {all.of,
            {all.part.top + below(all.part.height - height + 1),
             all.part.left + below(all.part.width - width + 1), height, width}};
  }

  index any_extent(index most) { return one_in(4) ? most : 1 + below(most); }
  window part_of(const window& all) {
    return part_of(all, any_extent(all.part.height), any_extent(all.part.width));
  }

  /// A source and a target of one shape.
  std::pair<window, window> any_pair() {
    const window from = readable();
    const window to = writable();
    const index height = any_extent(std::min(from.part.height, to.part.height));
    const index width = any_extent(std::min(from.part.width, to.part.width));
    return {part_of(from, height, width), part_of(to, height, width)};
  }

  static void assign(const window& to, const std::vector<value>& values) {
    auto next = values.begin();
    to.for_each([&](index i, index j) { to.plain(i, j) = *next++; });
  }

  void mix() {
    const std::pair<window, window> ends = any_pair();
    const window& from = ends.first;
    const window& to = ends.second;
    if (from.of == to.of) return;
    const twin::place at = any_place();
    const auto source = from.slice().read(at);
    const auto target = to.slice().read_write(at);
    launch_mix(at, target.view(), source.view());
    to.for_each(
        [&](index i, index j) { to.plain(i, j) = mixed(to.plain(i, j), from.plain(i, j)); });
  }

  void overwrite() {
    const window to = part_of(writable());
    const value first = any_value();
    const auto target = to.slice().overwrite(any_place());
    launch_count(target.place(), target.view(), first);
    assign(to, counting(target.size(), first));
  }

  void read_on_host() {
    const window from = part_of(readable());
    const auto values = from.slice().read(twin::host);
    from.for_each([&](index i, index j) { from.expect(i, j, values(i, j)); });
  }

  void write_on_host() {
    const window to = part_of(writable());
    const auto values = to.slice().read_write(twin::host);
    to.for_each([&](index i, index j) {
      to.expect(i, j, values(i, j));
      values(i, j) = ++to.plain(i, j);
    });
  }

  /// Through the whole array, so that the library reads ahead into other threads' elements.
  void get() {
    const window all = readable();
    const window line = one_in(2) ? part_of(all, 1, any_extent(all.part.width))
                                  : part_of(all, any_extent(all.part.height), 1);
    line.for_each([&](index i, index j) {
      line.expect(i, j, line.of->array.get(line.part.top + i, line.part.left + j));
    });
  }

  void set() {
    const window all = writable();
    for (int left = one_in(4) ? 40 : 2; left > 0; --left) {
      const window one = part_of(all, 1, 1);
      one.of->array.set(one.part.top, one.part.left, one.plain(0, 0) = any_value());
    }
  }

  /// Enough rounds make the library send the reset with the read. The last one may never come.
  void read_and_reset() {
    const window one = part_of(writable(), 1, 1);
    const twin::place at = any_device_place();
    for (int left = one_in(4) ? 19 : 1; left > 0; --left) {
      auto target = one.slice().overwrite(at);
      launch_count(at, target.view(), one.plain(0, 0) = any_value());
      target.close();
      one.expect(0, 0, one.of->array.get(one.part.top, one.part.left));
      if (left > 1 || one_in(2))
        one.of->array.set(one.part.top, one.part.left, one.plain(0, 0) = 7);
    }
  }

  void copy_between_arrays() {
    const auto [from, to] = any_pair();
    if (one_in(2)) {
      twin::copy(from.slice(), to.slice());
    } else {
      twin::copy(from.slice(), to.slice(), any_place());
    }
    assign(to, from.plain_values());
  }

  void copy_out() {
    const window from = part_of(readable());
    std::vector<value> found(static_cast<std::size_t>(from.part.height * from.part.width));
    twin::copy(from.slice(), found);
    from.expect(found);
  }

  void copy_in() {
    const window to = part_of(writable());
    const std::vector<value> values = counting(to.part.height * to.part.width, any_value());
    twin::copy(values, to.slice());
    assign(to, values);
  }

  void fill() {
    const window to = part_of(writable());
    const value filler = any_value();
    if (one_in(2)) {
      to.slice().fill(filler);
    } else {
      to.slice().fill(filler, any_place());
    }
    to.for_each([&](index i, index j) { to.plain(i, j) = filler; });
  }

  /// A deferred result, which any thread may use after this one has changed its inputs.
  void compute() {
    const auto [a, b] = any_pair();
    const value factor = any_value();
    const twin::use current(any_place());
    auto made = std::make_shared<result>(a.slice() * factor + b.slice(), a.plain_values());
    auto next = made->plain.begin();
    b.for_each([&](index i, index j) {
      *next = *next * factor + b.plain(i, j);
      ++next;
    });
    shared_->results.put(below(result_shelf::size), std::move(made));
  }

  void use_result() {
    const auto from = shared_->results.get(below(result_shelf::size));
    if (!from) return;
    const window all = writable();
    const index height = any_extent(std::min(from->array.extent(0), all.part.height));
    const index width = any_extent(std::min(from->array.extent(1), all.part.width));
    const index top = from->array.extent(0) - height;
    const window to = part_of(all, height, width);
    to.slice() += from->array.slice(twin::range{top, top + height}, twin::range{0, width}) ^ 5U;
    to.for_each([&](index i, index j) { to.plain(i, j) += from->at(top + i, j) ^ 5U; });
  }

  void read_result() {
    const auto from = shared_->results.get(below(result_shelf::size));
    if (!from) return;
    const index way = below(3);
    const bool is_right = way == 0 ? from->array.to_vector() == from->plain
                          : way == 1
                              ? from->array.get(0, 0) == from->plain[0]
                              : twin::max(from->array).get() == std::ranges::max(from->plain);
    if (!is_right) throw std::runtime_error("its values are wrong");
  }

  void prefetch() {
    const twin::matrix<value> part = part_of(readable()).slice();
    if (one_in(4)) {
      part.force_copy_to(any_place());
    } else {
      part.prefetch(any_place());
    }
  }

  void release() {
    const model& which = *readable().of;
    const bool is_vast = shared_->vast && &which == &*shared_->vast;
    const bool is_own = std::ranges::any_of(own_, [&](const model& m) { return &m == &which; });
    // The host's copy of a shared array mostly stays, so that its record of readers has to be
    // bounded.
    const bool on_host = !is_vast && one_in(is_own ? 3 : 10000);
    const twin::place at = on_host ? twin::host : any_device_place();
    if (!which.wrapped.empty() && at.device().kind() == twin::device_kind::cpu) return;
    try {
      which.array.release(at);
    } catch (const twin::access_error&) {
      if (is_own) throw;  // Another thread may have a scope open on a shared one.
    }
  }

  void change_array() {
    model& which = any_of(own_);
    const index rows = any_rows();
    if (which.wrapped.empty() && !one_in(3)) {
      which.array.resize(rows);
      which.plain.resize(static_cast<std::size_t>(rows * columns));
      return;
    }
    which.array = twin::matrix<value>({rows, columns});
    if (!which.wrapped.empty()) all_of(which).expect(std::exchange(which.wrapped, {}));
    if (one_in(3)) {
      which.plain.assign(static_cast<std::size_t>(rows * columns), 0);
    } else if (one_in(2)) {
      which = model(rows, any_value(), any_place());
    } else {
      which.wrapped = which.plain = counting(rows * columns, any_value());
      which.array = twin::matrix<value>::wrap(which.wrapped.data(), {rows, columns}, twin::host);
    }
  }

  void change_stream() {
    if (one_in(4)) {
      any_of(streams_).synchronize();
    } else {
      any_of(streams_) = twin::stream(any_device());
    }
  }

  commons* shared_;
  int thread_;
  std::mt19937_64 random_;
  std::vector<twin::stream> streams_;
  std::vector<model> own_;
};

}  // namespace soak
