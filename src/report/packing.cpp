// A report as bytes, to travel between the processes of one program.

#include <algorithm>

#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

/// Writes values to bytes, or reads them back. One description of each type serves both ways.
class part_archive {
 public:
  explicit part_archive(std::string& out) : out_(&out) {}
  explicit part_archive(std::string_view in) : in_(in) {}

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

 private:
  void pass_bytes(void* data, std::size_t size) {
    if (out_ != nullptr) {
      out_->append(static_cast<const char*>(data), size);
      return;
    }
    if (size > in_.size()) fail<format_error>("twin: a part of a merged report is cut short");
    in_.remove_prefix(in_.copy(static_cast<char*>(data), size));
  }

  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void pass(Value& value) {
    pass_bytes(&value, sizeof value);
  }

  template <class List>
  void pass_size(List& list) {
    std::size_t size = list.size();
    pass(size);
    list.resize(size);
  }

  void pass(std::string& text) {
    pass_size(text);
    pass_bytes(text.data(), text.size());
  }

  template <class Value>
  void pass(std::vector<Value>& list) {
    pass_size(list);
    for (Value& each : list) pass(each);
  }

  /// A literal has another address in each process, so it travels as its place among `choices`.
  void pass_literal(const char*& text, std::initializer_list<const char*> choices) {
    const auto same = [&](std::string_view each) { return text != nullptr && each == text; };
    std::ptrdiff_t choice = std::ranges::find_if(choices, same) - choices.begin();
    pass(choice);
    text = choices.begin()[choice];
  }

  void pass(kept_line& each) { (*this)(each.file, each.line); }
  void pass(launch_row& each) { (*this)(each.where, each.tally); }
  void pass(track& each) { (*this)(each.name, each.spans); }

  void pass(row& each) {
    (*this)(each.where, each.array, each.stats, each.timed_transfers, each.transfer_time,
            each.timed_waits, each.wait_time, each.least_time, each.rated_time);
  }

  void pass(finding& each) {
    std::string key = each.kind != nullptr ? each.kind->key : "";
    (*this)(key, each.where, each.partner, each.array, each.count, each.bytes);
    each.kind = &advice_for(key);
  }

  void pass(link& each) {
    (*this)(each.device, each.speed, each.text);
    pass_literal(each.basis, {"unknown", "measured", "nominal"});
  }

  void pass(span& each) {
    (*this)(each.row, each.begin, each.time, each.bytes);
    pass_literal(each.kind,
                 {"wait", direction_text(direction::to_device), direction_text(direction::to_host),
                  direction_text(direction::between_devices)});
  }

  void pass(contents& each) {
    (*this)(each.rows, each.total, each.findings, each.links, each.tracks, each.spans_dropped,
            each.launches);
  }

  std::string* out_ = nullptr;
  std::string_view in_;
};

}  // namespace

std::string pack(contents report) {
  std::string bytes;
  part_archive{bytes}(report);
  return bytes;
}

contents unpack(std::string_view bytes) {
  contents report;
  part_archive{bytes}(report);
  return report;
}

}  // namespace twin::detail::report
