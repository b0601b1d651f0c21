#include "support/random_program.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <twin/copy.hpp>
#include <utility>

#include "support/kernels.hpp"
#include "support/random_view.hpp"

namespace twin_test {

namespace {

enum class mode : std::uint8_t { read, read_write, overwrite };

struct open_scope {
  subject of;
  mode how;
  twin::place at;
  std::optional<twin::scope<const int, 3>> reader;
  std::optional<twin::scope<int, 3>> writer;
};

struct observation {
  std::unique_ptr<snapshot<int>> seen;
  std::vector<int> expected;
  std::size_t step;
};

void require_equal(const std::vector<int>& seen, const std::vector<int>& expected) {
  if (seen.size() != expected.size()) throw mismatch("the number of elements is wrong");
  const auto [ours, theirs] = std::mismatch(seen.begin(), seen.end(), expected.begin());
  if (ours == seen.end()) return;
  throw mismatch(text("element ", ours - seen.begin(), " is ", *ours, ", not ", *theirs));
}

bool is_for_want_of_room(const twin::error& cause) {
  return dynamic_cast<const twin::out_of_memory*>(&cause) != nullptr ||
         std::string_view(cause.what()).find("packed apart") != std::string_view::npos;
}

class program {
 public:
  explicit program(const program_options& options) : options_(options), dice_(options.seed) {
    for (const twin::device& each : options.devices) {
      places_.insert(places_.end(), {twin::host, each, twin::stream(each), twin::stream(each)});
    }
    arrays_ = {new_array(), new_array()};
  }

  program_result run() {
    try {
      may_fail_ = static_cast<bool>(options_.begin_failures);
      if (may_fail_) options_.begin_failures();
      for (int i = 0; i < options_.steps; ++i) step();
      while (!open_.empty()) close_scope();
      if (may_fail_) options_.end_failures();
      may_fail_ = options_.may_lose_data;
      check_everything();
    } catch (const std::exception& cause) {
      if (options_.end_failures) options_.end_failures();
      result_.mismatch = text("seed ", options_.seed, ": ", cause.what(), ", after:\n");
      for (std::size_t i = log_.size() - std::min<std::size_t>(log_.size(), 30); i < log_.size();
           ++i) {
        result_.mismatch += text("  ", i + 1, ": ", log_[i], '\n');
      }
    }
    return result_;
  }

 private:
  void step() {
    if (options_.exchanges && dice_.one_in(4)) {
      exchange();
    }
    const index choice = dice_.between(0, 99);
    if (choice < 40) {
      use_any_scope();
    } else if (choice < 50) {
      if (!open_.empty()) close_scope();
    } else if (choice < 55) {
      fill();
    } else if (choice < 57) {
      dice_.pick(arrays_) = new_array();
    } else if (choice < 75) {
      if (options_.elements) use_elements();
    } else if (choice < 85) {
      if (options_.copies) copy();
    } else if (choice < 88) {
      if (options_.copies) clone();
    } else if (options_.moves) {
      choice < 96 ? prefetch() : release();
    }
  }

  subject new_array() {
    const index rank = dice_.between(1, 3);
    twin::shape<3> shape(1, 1, 1);
    index room = options_.most_elements;
    for (int d = 3 - static_cast<int>(rank); d < 3; ++d) {
      shape[d] = d == 2 ? dice_.between(room / 2, room) : dice_.between(2, 6);
      room /= shape[d];
    }
    const auto order = dice_.one_in(3) ? twin::layout::column_major : twin::layout::row_major;
    const array3 real = rank == 1   ? twin::vector<int>(shape[2], order).reshape(shape)
                        : rank == 2 ? twin::matrix<int>({shape[1], shape[2]}, order).reshape(shape)
                                    : array3(shape, order);
    const auto model = std::make_shared<array_model>(shape, order);
    log_.push_back(text('a', ++made_, " = ", shape[0], 'x', shape[1], 'x', shape[2], " of rank ",
                        rank, order == twin::layout::row_major ? "" : ", column-major"));
    return {real, model->whole(), model, text('a', made_)};
  }

  subject any_view() {
    if (options_.most_viewed > 0) {
      subject view = dice_.pick(arrays_);
      twin::shape<3> counts = view.plain.shape;
      while (counts.size() > options_.most_viewed / 3) {  // A slice may take steps.
        index& count = counts[static_cast<int>(dice_.between(0, 2))];
        count = dice_.between(1, count);
      }
      slice(view, counts, dice_);
      return random_view(view, false, dice_);
    }
    // The box of a large reshaped view may be a little more than the smallest.
    return random_view(dice_.pick(arrays_), options_.most_elements <= 1000, dice_);
  }

  [[nodiscard]] memory_set memory_of(const twin::place& at) const {
    if (at.device() == twin::device::cpu()) return host_memory;
    const auto& all = options_.devices;
    return memory_set{2} << (std::find(all.begin(), all.end(), at.device()) - all.begin());
  }

  template <class Test>
  [[nodiscard]] bool any_open(const subject& view, Test test) const {
    return std::any_of(open_.begin(), open_.end(), [&](const open_scope& each) {
      return each.of.model == view.model && test(each) && overlap(each.of.box(), view.box());
    });
  }

  [[nodiscard]] bool conflicts(const subject& view, mode how, const twin::place& at) const {
    const bool reads = how != mode::overwrite || !view.fills_box();
    return any_open(view, [&](const open_scope& each) {
      if (each.how == mode::overwrite && reads) return true;
      return (each.how != mode::read || how != mode::read) && each.at != at;
    });
  }

  [[nodiscard]] bool is_being_written(const subject& view) const {
    return any_open(view, [](const open_scope& each) { return each.how != mode::read; });
  }

  /// Makes a call, which must throw access_error if and only if `refused`. Says if it succeeded.
  bool attempt(bool refused, const std::function<void()>& call) {
    try {
      call();
    } catch (const twin::error& cause) {
      log_.back() += text(" -> ", cause.what());
      if (refused && dynamic_cast<const twin::access_error*>(&cause) != nullptr) {
        ++result_.refusals;
        return false;
      }
      if (options_.most_viewed > 0 && is_for_want_of_room(cause)) {
        ++result_.without_room;
        return false;
      }
      if (!may_fail_ || (dynamic_cast<const twin::device_error*>(&cause) == nullptr &&
                         dynamic_cast<const twin::out_of_memory*>(&cause) == nullptr)) {
        throw;
      }
      ++result_.failed_calls;
      return false;
    }
    if (refused) throw mismatch("a call that conflicts with an open scope did not throw");
    return true;
  }

  /// `attempt` for a call that makes the view's box current at `at`, or does nothing but write it.
  bool attempt_counted(const subject& view, const twin::place& at, bool reads, bool refused,
                       const std::function<void()>& call) {
    const offset_list box = view.box();
    const memory_set target = memory_of(at);
    auto expected = reads ? view.model->stale(box, target) : array_model::bounds{};
    expected.most += view.model->writes_owed();
    const twin::transfer_stats before = view.real.stats();
    if (!attempt(refused, call)) return false;
    view.model->read(box, target);
    // A failed call may have moved some of it already, and so may an eviction.
    if (options_.begin_failures || options_.most_viewed > 0) return true;

    const twin::transfer_stats moved = view.real.stats() - before;
    const index arrived = target == host_memory
                              ? moved.bytes_to_host
                              : moved.bytes_to_device + moved.bytes_between_devices;
    constexpr index size = sizeof(int);
    if (arrived < expected.least * size || arrived > expected.most * size ||
        (expected.most == 0 && moved.transfers != 0)) {
      throw mismatch(text("expected ", expected.least * size, " to ", expected.most * size,
                          " bytes to arrive, and got ", moved));
    }
    if (expected.least == expected.most && arrived > 0) ++result_.exact_counts;
    return true;
  }

  void check_status(const subject& view, const twin::place& at) const {
    if (options_.begin_failures || options_.most_viewed > 0 || view.plain.offsets.empty() ||
        !view.fills_box())
      return;
    const auto stale = view.model->stale(view.box(), memory_of(at));
    const twin::status status = view.real.status(at);
    const bool none_current = stale.least == view.plain.shape.size();
    if ((stale.least > 0 && status == twin::status::synchronized) ||
        (none_current && status == twin::status::partial)) {
      throw mismatch(text("the status is ", status, " with ", stale.least, " elements stale"));
    }
  }

  void use_any_scope() {
    const subject view = any_view();
    const auto how = static_cast<mode>(dice_.among({0, 0, 1, 1, 2}));
    const twin::place at = dice_.pick(places_);
    const bool reads = how != mode::overwrite || !view.fills_box();
    const bool keep = dice_.one_in(5) && open_.size() < 4 && (how != mode::overwrite || !reads);
    use_scope(view, how, at, keep);
  }

  void use_scope(const subject& view, mode how, const twin::place& at, bool keep) {
    const bool reads = how != mode::overwrite || !view.fills_box();
    constexpr std::array names{".read(", ".read_write(", ".overwrite("};
    log_.push_back(text(view.name, names.at(static_cast<std::size_t>(how)), at.name(), ')',
                        keep ? ", kept open" : ""));
    check_status(view, at);

    open_scope opened{view, how, at, {}, {}};
    const bool is_open = attempt_counted(view, at, reads, conflicts(view, how, at), [&] {
      if (how == mode::read) opened.reader.emplace(view.real.read(at));
      if (how == mode::read_write) opened.writer.emplace(view.real.read_write(at));
      if (how == mode::overwrite) opened.writer.emplace(view.real.overwrite(at));
    });
    if (!is_open) return;
    if (how != mode::read) view.model->write(view.box(), memory_of(at));
    run_kernel(opened);
    if (keep) open_.push_back(std::move(opened));
  }

  void close_scope() {
    const auto chosen = std::next(open_.begin(), dice_.between(0, std::ssize(open_) - 1));
    log_.push_back(text("use and close ", chosen->of.name, " at ", chosen->at.name()));
    run_kernel(*chosen);
    open_.erase(chosen);
  }

  void run_kernel(const open_scope& in) {
    const subject& view = in.of;
    int key = new_value();
    const auto launch = [&, key] {
      if (in.reader) {
        observations_.push_back({std::make_unique<snapshot<int>>(*in.reader),
                                 view.model->values(view.plain), log_.size()});
      } else if (in.writer && in.how == mode::overwrite) {
        count_up(*in.writer, key);
      } else if (in.writer) {
        scramble(in.at, in.writer->view(), key);
      }
    };
    if (in.at.device().kind() == twin::device_kind::cuda && dice_.one_in(40)) stall(in.at);
    // The scope has promised a write. If a second try fails too, the data is lost with the device.
    if (!attempt(false, launch)) attempt(false, launch);
    if (in.reader) return;
    for (const index offset : view.plain.offsets) {
      int& value = view.model->value(offset);
      value = in.how == mode::overwrite ? key++ : scrambled(value, key);
    }
  }

  void fill() {
    const subject view = any_view();
    const twin::place at = dice_.pick(places_);
    const int value = new_value();
    if (options_.copies && dice_.one_in(2) && !any_open(view, [](const auto&) { return true; })) {
      log_.push_back(text(view.name, ".fill(", value, ')'));
      if (!attempt(false, [&] { view.real.fill(value); })) return;
      view.model->lose_track(view.box());
    } else {
      log_.push_back(text(view.name, ".fill(", value, ", ", at.name(), ')'));
      if (!attempt_counted(view, at, !view.fills_box(), conflicts(view, mode::overwrite, at),
                           [&] { view.real.fill(value, at); })) {
        return;
      }
      view.model->write(view.box(), memory_of(at));
    }
    for (const index offset : view.plain.offsets) view.model->value(offset) = value;
  }

  /// A run of neighbouring elements, so that read-ahead and long logs of writes come into play.
  void use_elements() {
    const subject view = any_view();
    const twin::shape<3> shape = view.plain.shape;
    if (shape.size() == 0) return;
    const index first = dice_.between(0, shape.size() - 1);
    const index end = std::min(shape.size(), first + dice_.among({1, 1, 1, 3, 20, 700}));
    const bool writes = dice_.one_in(2);
    log_.push_back(text(writes ? "set " : "get ", first, " to ", end, " of ", view.name));
    if (!writes) view.model->may_spread(view.model->whole().offsets, host_memory);
    for (index n = first; n < end; ++n) {
      const index i = n / shape[2] / shape[1];
      const index j = n / shape[2] % shape[1];
      const index k = n % shape[2];
      const index offset = view.plain.at(i, j, k);
      const subject one{view.real, {{1, 1, 1}, {offset}}, view.model, {}};
      int value = new_value();
      if (!attempt(conflicts(one, writes ? mode::overwrite : mode::read, twin::host), [&] {
            writes ? view.real.set(i, j, k, value) : void(value = view.real.get(i, j, k));
          })) {
        return;
      }
      if (writes) {
        view.model->value(offset) = value;
        view.model->write_element(offset);
      }
      require_equal({value}, {view.model->value(offset)});
    }
  }

  /// Half the time the element has just been written by a kernel, as a counter's would be.
  void exchange() {
    const subject view = any_view();
    if (view.plain.offsets.empty()) return;
    subject one = view;
    slice(one, {1, 1, 1}, dice_);
    const index offset = one.plain.offsets.front();
    if (dice_.one_in(2)) use_scope(view, mode::read_write, dice_.pick(places_), false);
    log_.push_back(text("exchange ", one.name));
    one.model->may_spread(one.model->whole().offsets, host_memory);
    const index sent = one.real.stats().bytes_to_device;
    const int value = new_value();
    int old = 0;
    if (!attempt(conflicts(one, mode::read_write, twin::host),
                 [&] { old = one.real.exchange(0, 0, 0, value); })) {
      return;
    }
    require_equal({old}, {std::exchange(one.model->value(offset), value)});
    one.model->write_element(offset);
    ++(one.real.stats().bytes_to_device > sent ? result_.swapped : result_.logged);
  }

  void copy() {
    subject from = any_view();
    subject to = any_view();
    twin::shape<3> common;
    for (int d = 0; d < 3; ++d) common[d] = std::min(from.plain.shape[d], to.plain.shape[d]);
    slice(from, common, dice_);
    slice(to, common, dice_);
    // A copy is a short scope at a place of the library's choice, so only some conflicts are sure.
    if (is_being_written(from) || any_open(to, [](const auto&) { return true; })) return;

    const std::vector<int> values = from.model->values(from.plain);
    std::vector<int> range = values;
    const twin::place at = dice_.pick(places_);
    const index form = dice_.between(0, 3);
    constexpr std::array forms{"blocking", "at the place", "to a range", "from a range"};
    log_.push_back(text("copy ", from.name, " to ", to.name, ", ",
                        forms.at(static_cast<std::size_t>(form)), ", ", at.name()));
    from.model->may_spread(from.box(), any_memory);
    if (form == 2) {
      std::fill(range.begin(), range.end(), -1);
      if (attempt(false, [&] { twin::copy(from.real, range); })) require_equal(range, values);
      return;
    }
    const bool done = attempt(false, [&] {
      if (form == 0) twin::copy(from.real, to.real);
      if (form == 1) twin::copy(from.real, to.real, at);
      if (form == 3) twin::copy(range, to.real);
    });
    std::fill(range.begin(), range.end(), -1);
    if (!done) return;
    to.model->lose_track(to.box());
    for (std::size_t n = 0; n < values.size(); ++n)
      to.model->value(to.plain.offsets[n]) = values[n];
  }

  /// Clones a view and resizes the clone, which no other handle could keep from being resized.
  void clone() {
    const subject view = any_view();
    if (is_being_written(view) || view.plain.offsets.empty()) return;
    const twin::layout order = view.real.layout();
    const int slowest = order == twin::layout::row_major ? 0 : 2;
    twin::shape<3> shape = view.plain.shape;
    const index extent = std::max<index>(1, shape[slowest] + dice_.between(-1, 1));
    log_.push_back(text('a', ++made_, " = ", view.name, ".clone(), resized to ", extent));
    view.model->may_spread(view.box(), any_memory);

    array3 twin;
    if (!attempt(false, [&] { twin = view.real.clone(); })) return;
    if (attempt(false, [&] { twin.resize(extent); })) shape[slowest] = extent;
    const auto model = std::make_shared<array_model>(shape, order);
    shape[slowest] = std::min(shape[slowest], view.plain.shape[slowest]);
    const std::array<twin::range, 3> kept{{{0, shape[0]}, {0, shape[1]}, {0, shape[2]}}};
    const std::vector<int> values = view.model->values(view.plain.slice(kept));
    const offset_list offsets = model->whole().slice(kept).offsets;
    for (std::size_t n = 0; n < values.size(); ++n) model->value(offsets[n]) = values[n];
    model->lose_track(model->whole().offsets);
    arrays_.resize(3, view);
    arrays_.back() = {twin, model->whole(), model, text('a', made_)};
  }

  void prefetch() {
    const subject view = any_view();
    const twin::place at = dice_.pick(places_);
    const bool force = dice_.one_in(2);
    log_.push_back(text(view.name, force ? ".force_copy_to(" : ".prefetch(", at.name(), ')'));
    if (!force) {
      attempt_counted(view, at, true, is_being_written(view), [&] { view.real.prefetch(at); });
    } else if (attempt(is_being_written(view), [&] { view.real.force_copy_to(at); })) {
      view.model->read(view.box(), memory_of(at));
      if (options_.devices.size() > 1) view.model->may_spread(view.box(), host_memory);
    }
  }

  void release() {
    const subject whole = dice_.pick(arrays_);
    const twin::place at = dice_.pick(places_);
    const memory_set memory = memory_of(at);
    if (memory_of(options_.devices.front()) == host_memory) return;  // There is nowhere to save to.
    log_.push_back(text(whole.name, ".release(", at.name(), ')'));
    const bool refused = std::any_of(open_.begin(), open_.end(), [&](const open_scope& each) {
      return each.of.model == whole.model && memory_of(each.at) == memory;
    });
    // With no copy there, there is nothing to refuse.
    if (refused && whole.real.status(at) == twin::status::uninitialized) return;
    if (attempt(refused, [&] { whole.real.release(at); })) whole.model->release(memory);
  }

  void check_everything() {
    for (const subject& each : arrays_) {
      log_.push_back(each.name + ".to_vector()");
      attempt(false, [&] { require_equal(each.real.to_vector(), each.model->values(each.plain)); });
    }
    for (const observation& each : observations_) {
      try {
        attempt(false, [&] { require_equal(each.seen->values(), each.expected); });
      } catch (const mismatch&) {
        log_.resize(each.step);
        throw;
      }
    }
  }

  int new_value() { return static_cast<int>(dice_.between(1, 999'999)); }

  program_options options_;
  dice dice_;
  twin::use current_{options_.devices.front()};
  std::vector<twin::place> places_;
  std::vector<observation> observations_;
  std::vector<subject> arrays_;
  std::list<open_scope> open_;
  std::vector<std::string> log_;
  program_result result_;
  int made_ = 0;
  bool may_fail_ = false;
};

}  // namespace

program_result run_program(const program_options& options) { return program(options).run(); }

}  // namespace twin_test
