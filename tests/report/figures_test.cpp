// The report's counts, times, formats and bounds.

#include <chrono>
#include <map>
#include <thread>

#include "report/reading.hpp"
#include "support/devices.hpp"

namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using twin::host;
using twin::report_format;
using twin_test::report;
using twin_test::report_as;
using vector = twin::vector<float>;

/// Starts each test with an empty report, and leaves timing off.
struct fresh_report {
  fresh_report() { twin::reset_report(); }
  ~fresh_report() { twin::time_transfers(false); }
  fresh_report(const fresh_report&) = delete;
  fresh_report& operator=(const fresh_report&) = delete;
};

class figures : public twin_test::on_every_device {
  fresh_report fresh_;
};

class report_on_sim : public testing::Test {
 protected:
  fresh_report fresh_;
  twin::device gpu_ = twin::device::sim();
};

INSTANTIATE_TEST_SUITE_P(devices, figures, testing::Values("sim", "cuda"),
                         [](const auto& run) { return run.param; });

vector on_host(const std::string& label, twin::index count = 256) {
  vector a(count);
  a.set_label(label);
  a.fill(1, host);
  return a;
}

json row_at(int line) {
  const json all = report();
  for (const json& row : all.at("rows")) {
    if (row.at("line") == line) return row;
  }
  throw std::runtime_error("the report has no row for line " + std::to_string(line));
}

template <class Work>
double seconds_for(Work work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// Every way for bytes to cross the link.
void use_every_path(const twin::device& gpu) {
  const vector a = on_host("a", 1 << 18);
  std::vector<float> pageable(1 << 18);
  const twin::stream other(gpu);
  a.read_write(other).close();
  for (twin::index i = 0; i < 100; ++i) ASSERT_EQ(a.get(i), 1);
  a.set(3, 2);
  a.read_write(gpu).close();
  twin::copy(a, pageable);
  a.read(host).close();
  const twin::buffer<float, 1> untracked(gpu, twin::shape<1>(1 << 18));
  twin::copy(pageable, untracked);
  other.synchronize();
}

TEST_P(figures, each_line_and_array_has_a_row_heaviest_first) {
  const vector small = on_host("small", 100);
  const vector large = on_host("large", 1000);
  const int line = __LINE__ + 1;
  for (const vector& a : {small, large}) a.read_write(gpu()).close();
  large.slice(twin::range{0, 10}).read(host).close();

  const json rows = report().at("rows");
  ASSERT_EQ(rows.size(), 3U);
  const auto brief = [](const json& row) {
    return json{row.at("line"), row.at("array"), row.at("bytes_to_device"), row.at("bytes_to_host"),
                row.at("transfers")};
  };
  EXPECT_EQ(brief(rows[0]), (json{line, "large", 4000, 0, 1}));
  EXPECT_EQ(brief(rows[1]), (json{line, "small", 400, 0, 1}));
  EXPECT_EQ(brief(rows[2]), (json{line + 1, "large", 0, 40, 1}));
  EXPECT_EQ(rows[2].at("host_waits"), 1);
}

TEST_P(figures, an_operator_is_charged_to_the_line_that_uses_it) {
  const twin::vector<const float> a = on_host("a");
  const vector b = on_host("b");
  const int first = __LINE__ + 1;
  const vector negated = -a;
  const vector total = negated + b;
  EXPECT_EQ(row_at(first).at("array"), "a");
  EXPECT_EQ(row_at(first + 1).at("array"), "b");
  EXPECT_EQ(total.get(0), 0);
}

TEST_P(figures, times_are_unknown_unless_asked_for) {
  use_every_path(gpu());
  const json total = report().at("total");
  EXPECT_EQ(total.at("timed_transfers"), 0);
  for (const char* key : {"transfer_seconds", "wait_seconds", "link_share"}) {
    EXPECT_TRUE(total.at(key).is_null()) << key;
  }
  EXPECT_TRUE(has(report_as(report_format::text), "Times are unknown"));
}

TEST_P(figures, timing_covers_every_path_and_changes_no_count) {
  const twin::transfer_stats start = twin::stats();
  use_every_path(gpu());
  const twin::transfer_stats untimed = twin::stats() - start;
  twin::reset_report();
  twin::time_transfers();
  const double elapsed = seconds_for([] { use_every_path(gpu()); });
  EXPECT_EQ(twin::stats() - start - untimed, untimed);

  const json all = report();
  const json& total = all.at("total");
  EXPECT_EQ(total.at("bytes_to_device"), untimed.bytes_to_device);
  EXPECT_EQ(total.at("bytes_to_host"), untimed.bytes_to_host);
  EXPECT_EQ(total.at("timed_transfers"), untimed.transfers);
  EXPECT_EQ(total.at("timed_waits"), untimed.host_waits);
  EXPECT_LT(total.at("transfer_seconds"), 2 * elapsed);  // The two directions may overlap.

  // The trace has a slice for each, inside the run, and those of one track do not overlap.
  std::map<int, double> free_at;
  twin::index slices = 0;
  for (const json& event : all.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    ++slices;
    double& free = free_at[event.at("tid")];
    EXPECT_GE(event.at("ts").get<double>() + 1e-6, free);
    free = event.at("ts").get<double>() + event.at("dur").get<double>();
    EXPECT_LT(free, elapsed * 1e6);
  }
  EXPECT_EQ(slices, untimed.transfers + untimed.host_waits);
  EXPECT_GE(free_at.size(), 3U);
}

TEST_P(figures, the_share_is_of_the_measured_speed) {
  const vector a = on_host("a", 8 << 20);
  a.read(gpu()).close();
  a.fill(2, host);
  const twin::transfer_stats before = twin::stats();
  const twin::link_speed link = twin::measure_link_speed(gpu());
  EXPECT_EQ(twin::stats(), before);

  twin::time_transfers();
  const int line = __LINE__ + 2;
  const double elapsed = seconds_for([&] {
    a.read(gpu()).close();
    twin::stream::default_of(gpu()).synchronize();
  });
  const json row = row_at(line);
  const double time = row.at("transfer_seconds");
  const double share = row.at("link_share");
  EXPECT_LT(time, elapsed);
  EXPECT_NEAR(share, (32 << 20) / time / link.to_device, 1e-6);
  // Timing only the call that enqueues the copy would make it seem a hundred times too fast.
  EXPECT_LT(share, 20);
  EXPECT_EQ(report().at("links").at(0).at("basis"), "measured");
  EXPECT_THROW(twin::measure_link_speed(twin::device::cpu()), twin::device_error);
}

TEST_P(figures, threads_lose_no_count_while_the_report_is_read) {
  twin::time_transfers();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([] {
        const twin::stream own(gpu());
        const vector a = on_host("shared name");
        for (int i = 0; i < 50; ++i) {
          a.read_write(own).close();
          a.read_write(host).close();
          if (i % 25 == 0) report_as(report_format::text);
        }
      });
    }
  }
  const json all = report();
  EXPECT_EQ(all.at("rows").size(), 2U);
  EXPECT_EQ(all.at("total").at("bytes_to_host"), 4 * 50 * 1024);
  EXPECT_EQ(all.at("total").at("timed_transfers"), 4 * 50 * 2);
}

TEST_F(report_on_sim, an_unfinished_transfer_is_not_waited_for_and_is_timed_later) {
  twin::time_transfers();
  const twin::stream own(twin::device::sim(5));
  const vector a = on_host("a", 1 << 18);
  a.prefetch(own);
  const int line = __LINE__ - 1;
  EXPECT_TRUE(row_at(line).at("transfer_seconds").is_null());
  EXPECT_TRUE(has(report_as(report_format::text), "1 of 1 transfers is unknown"));
  own.synchronize();
  EXPECT_GT(row_at(line).at("transfer_seconds"), 0);
  EXPECT_TRUE(row_at(line).at("link_share").is_null());
  EXPECT_EQ(report().at("links").at(0).at("basis"), "unknown");
}

TEST_F(report_on_sim, a_slow_kernel_counts_in_the_wait_but_not_in_the_transfer) {
  twin::time_transfers();
  const vector a(256);
  {
    const auto scope = a.read_write(gpu_);
    twin::launch(gpu_, 1, [](twin::index) { std::this_thread::sleep_for(300ms); });
  }
  a.read(host).close();
  const json row = row_at(__LINE__ - 1);
  EXPECT_GE(row.at("wait_seconds"), 0.3);
  EXPECT_LT(row.at("transfer_seconds"), 0.3);
}

TEST_F(report_on_sim, timing_makes_no_call_that_could_fail_and_outlives_a_fault) {
  const twin::device doomed = twin::device::sim(6);
  const auto calls = [&] {
    const twin::index before = twin::sim::call_count(doomed);
    use_every_path(doomed);
    return twin::sim::call_count(doomed) - before;
  };
  calls();
  const twin::index untimed = calls();
  twin::time_transfers();
  EXPECT_EQ(calls(), untimed);

  const vector a = on_host("a");
  a.read_write(doomed).close();
  const int line = __LINE__ - 1;
  twin::sim::fail_call(doomed, 1, twin::sim::failure::sticky);
  EXPECT_THROW(a.read(host).close(), twin::device_error);
  EXPECT_TRUE(row_at(line).at("transfer_seconds").is_null());
}

TEST_F(report_on_sim, a_reset_forgets_transfers_that_are_under_way) {
  twin::time_transfers();
  const vector a = on_host("a");
  a.read_write(gpu_).close();
  twin::reset_report();
  a.read(host).close();
  const json all = report();
  ASSERT_EQ(all.at("rows").size(), 1U);
  EXPECT_EQ(all.at("rows").at(0).at("array"), "a");
  EXPECT_EQ(all.at("total").at("timed_transfers"), 1);
  EXPECT_EQ(a.stats().transfers, 2);
}

TEST_F(report_on_sim, two_copies_of_a_file_name_make_one_row) {
  static constexpr char one[] = "shared.hpp";
  static const std::string other = one;
  for (const char* file : {one, other.c_str()}) {
    on_host("a").read(gpu_, twin::source_line(file, 7)).close();
  }
  EXPECT_EQ(row_at(7).at("transfers"), 2);
}

TEST_F(report_on_sim, rows_and_spans_are_bounded_and_the_totals_stay_whole) {
  twin::time_transfers();
  constexpr int steps = 10500;
  const vector a(1);
  for (int i = 1; i <= steps; ++i) {
    a.set_label("label " + std::to_string(i));
    a.fill(1, gpu_);
    ASSERT_EQ(a.get(0, twin::source_line("many.cpp", i)), 1);
  }
  const json all = report();
  EXPECT_EQ(all.at("rows").size(), 4097U);
  EXPECT_EQ(all.at("rows").at(0).at("file"), "(other lines)");
  EXPECT_EQ(all.at("total").at("timed_transfers"), steps);
  EXPECT_EQ(all.at("spans_dropped"), 2 * steps - 20000);
  EXPECT_LT(all.at("traceEvents").size(), 20010U);
}

TEST_F(report_on_sim, labels_and_paths_stay_text_in_every_format) {
  const std::string label = "</script><!--<img src=x onerror=alert(1)>\"\\\n\x1b[2J\xc2\x9b{0}";
  on_host(label).read(gpu_, twin::source_line("/a/<b>\xff&amp;.cpp", 3)).close();
  EXPECT_EQ(row_at(3).at("array"), label);
  EXPECT_EQ(row_at(3).at("file"), "/a/<b>\xef\xbf\xbd&amp;.cpp");
  EXPECT_TRUE(has(report_as(report_format::text), R"((1)>"\\x0a\x1b[2J\u009b{0})"));

  // The data's element ends at the first "<" after it begins, and holds all of the label.
  const std::string page = report_as(report_format::html);
  const std::size_t begin = page.find('>', page.find("id=\"data\"")) + 1;
  const json data = json::parse(page.substr(begin, page.find('<', begin) - begin));
  EXPECT_EQ(data.at("rows").at(0).at("array"), label);
  EXPECT_FALSE(has(page, "http:") || has(page, "https:") || has(page, "innerHTML"));
}

}  // namespace
