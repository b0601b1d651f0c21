#pragma once

// A benchmark is a function that adds rows to the report. It registers itself:
//
//   void sums(bench::report& out) {
//     out.add(bench::measure({.name = "sum/f32", .title = "Sum of 1 GiB", .must = 0.8},
//                            {.run = [&] { ... }, .check = [&] { return total == expected; }},
//                            {{.name = "CUB", .run = ..., .check = ...}}));
//   }
//   const bench::registration sum_rows("sum", bench::needs::gpu, sums);

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// One way of doing a row's work.
struct contender {
  std::string name = "twinarray";
  std::function<void()> prepare;  ///< Optional and untimed; comes before each run.
  std::function<void()> run;      ///< Timed. It returns only when the work is complete.
  std::function<bool()> check;    ///< Whether the last run's result is right; comes straight after.
  int repeats = 0;                ///< Fewer timed runs than the row's, for a very slow baseline.
  std::int64_t operations = 0;    ///< Operations in one run, if not as many as the row has.
};

/// What is compared. Every ratio is the baseline's figure over twinarray's, so more is better, and
/// "at most 1.2 times as long" is `must = 1 / 1.2`.
struct row {
  std::string name;   ///< Stable: the benchmark's name, then optionally "/" and a case.
  std::string title;  ///< The work, in a few words, for the published table.
  std::vector<std::string> against;  ///< The ratio uses the best of these; empty means the first.
  double must = 0;                   ///< The least acceptable ratio; 0 for none.
  double aim = 0;                    ///< The ratio to push for; 0 for none.
  double allowance = 0;              ///< Taken off twinarray's figure when judging `must`.
  std::int64_t bytes = 0;            ///< Bytes that one operation moves, if a rate makes sense.
  std::int64_t operations = 1;       ///< Operations in one run; figures are given for one.
  int repeats = 7;                   ///< Timed runs, after one to warm up.
  std::string unit = "s";            ///< "s", or "B" for a row that compares memory.
};

/// One contender's figures, for one operation.
struct timing {
  std::string name;
  double median = 0;
  double low = 0;   ///< The lower quartile.
  double high = 0;  ///< The upper quartile.
  double cpu = 0;   ///< Median processor time, summed over the process's threads.
  int repeats = 0;
  bool correct = false;
};

/// A measured row.
struct result {
  bench::row row;
  timing twin;
  std::vector<timing> baselines;
  std::vector<result> cases;  ///< For a sweep, every case; the other members are the worst one's.

  /// The baseline that the ratio uses; null if none of them could run.
  [[nodiscard]] const timing* rival() const;
  [[nodiscard]] std::optional<double> ratio() const;

  /// Sets the aim to `fraction` of the speed of a baseline other than the rival.
  void aim_at(double fraction, const std::string& baseline);

  [[nodiscard]] bool correct() const;

  /// "wrong", "no baseline", "missed", "met", "aim met", "below aim" or "no target".
  [[nodiscard]] std::string verdict() const;
};

/// Times the contenders in turn, round after round, so that drift in the machine touches them all
/// alike. Throws std::invalid_argument if one has no `run` or no `check`.
result measure(row what, const contender& twin, const std::vector<contender>& baselines);

/// Sums up a sweep by the case that is furthest from its `must`. Throws if there are no cases.
result worst_of(std::string name, const std::string& title, std::vector<result> cases);

/// The figures of samples that were taken some other way. Throws if `values` is empty.
timing summarise(std::string name, std::vector<double> values, std::vector<double> cpu_seconds,
                 bool correct);

/// Runs benchmarks/python/`script` with TWIN_BENCH_PYTHON (default python3) and returns the timings
/// that it prints through `timing.py`, for the caller to append to a result's baselines. Returns
/// none, and says so, if Python or a module is missing. Throws if the script fails.
std::vector<timing> python_timings(const std::string& script,
                                   const std::vector<std::string>& arguments = {});

/// Those of a script's timings that it named "`row_name`: contender", by the contender's name
/// alone.
std::vector<timing> timings_of_row(const std::string& row_name, const std::vector<timing>& all);

/// Runs `program`, which lies beside this one, on MPI ranks of this machine, and returns the
/// timings that it prints in the same form. Throws if it fails.
std::vector<timing> mpi_timings(int ranks, const std::string& program,
                                const std::vector<std::string>& arguments);

/// Collects the rows of one run of the program.
class report {
 public:
  explicit report(std::vector<std::string> only) : only_(std::move(only)) {}

  /// Whether the user asked for this row, or for rows under it. Asking first saves time.
  [[nodiscard]] bool wants(const std::string& name) const;

  /// Prints the row and keeps it, if it is wanted.
  void add(result measured);

  /// Says that a benchmark or row could not run, and why.
  void skip(const std::string& name, const std::string& reason);

  struct skipped_row {
    std::string name;
    std::string reason;
  };

  [[nodiscard]] const std::vector<result>& results() const { return results_; }
  [[nodiscard]] const std::vector<skipped_row>& skipped() const { return skipped_; }

 private:
  std::vector<std::string> only_;
  std::vector<result> results_;
  std::vector<skipped_row> skipped_;
};

/// Adds those of `rows` that are wanted. The script is given their names, and times every
/// contender. Throws, after adding the others, if it did not finish some.
void add_python_rows(report& out, const std::string& script, std::vector<row> rows);

enum class needs : std::uint8_t { cpu, gpu };

/// Adds a benchmark to the program. Its rows' names start with `name`.
struct registration {
  registration(const char* name, needs hardware, void (*body)(report&));

  const char* name;
  needs hardware;
  void (*body)(report&);
};

/// Every benchmark, in the order in which they were linked.
std::vector<const registration*>& registry();

}  // namespace bench
