#include <poll.h>
#include <sys/stat.h>

#include <complex>
#include <nlohmann/json.hpp>

#include "cli/run_command.hpp"
#include "support/devices.hpp"
#include "support/public_data.hpp"

namespace twin_test {
namespace {

using nlohmann::json;
using words = std::vector<std::string>;
using doubles = std::vector<double>;
using complex = std::complex<double>;

command_run::outcome run(const words& arguments) { return command_run(arguments).wait(); }

/// The JSON of a run that must succeed.
json answer(words arguments) {
  arguments.emplace_back("--json");
  const auto ran = run(arguments);
  EXPECT_EQ(ran.status, 0) << ran.err;
  return json::parse(ran.out);
}

/// The one line of a run that must fail.
std::string complaint(const words& arguments, int status = 1) {
  const auto ran = run(arguments);
  EXPECT_EQ(ran.status, status);
  EXPECT_EQ(ran.out, "");
  EXPECT_TRUE(ran.err.starts_with("twin: ") && ran.err.find('\n') + 1 == ran.err.size()) << ran.err;
  return ran.err;
}

template <class T, int Rank>
std::string saved(const std::string& path, const twin::array<T, Rank>& values) {
  twin::save(path, values);
  return path;
}

std::string saved(const std::string& path, twin::detail::value_list<double, 2> values) {
  return saved(path, twin::matrix<double>::from(values));
}

template <class T = double>
std::vector<T> values_in(const std::string& path) {
  return twin::array_reader(path).read_flat<T>({.allow_rounding = true}).to_vector();
}

constexpr const char* symmetric_text =
    "%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n1 1 1\n2 1 -2\n";

TEST(command, misuse_gets_one_line_and_help_lists_the_commands) {
  EXPECT_TRUE(mentions(complaint({}, 2), "command is required"));
  EXPECT_TRUE(mentions(complaint({"invert"}, 2), "invert"));
  EXPECT_TRUE(mentions(complaint({"dot", "a", "b"}, 2), "--output"));
  EXPECT_TRUE(mentions(complaint({"info", "a", "--limit", "much"}, 2), "--limit"));
  EXPECT_TRUE(mentions(complaint({"info", "a", "--device", "cuda:99"}), "cuda:99"));
  const auto help = run({"--help"});
  EXPECT_EQ(help.status, 0);
  for (const char* name : {"devices", "info", "convert", "dot", "solve", "bench"}) {
    EXPECT_TRUE(mentions(help.out, std::string("  ") + name));
  }
}

TEST(command, devices_lists_the_gpus_or_says_why_there_are_none) {
  const json said = answer({"--device", "sim:1", "devices"});
  const int gpus = twin::device::cuda_count();
  EXPECT_EQ(said["default"], "sim:1");
  EXPECT_EQ(said["cuda_usable"], gpus > 0);
  EXPECT_EQ(said.value("reason", "").empty(), gpus > 0);
  EXPECT_EQ(said["devices"].at(gpus)["name"], "cpu");
}

TEST(command, info_describes_a_file_as_text_and_as_json) {
  const scratch_folder folder;
  const std::string path = folder.write("a \"b\"\n\xff", symmetric_text);
  const json said = answer({"info", path});
  EXPECT_EQ(said["file"], folder / "a \"b\"\n\uFFFD");
  EXPECT_EQ(said["shape"], json({2, 2}));
  EXPECT_EQ(said["sum"], -3);
  EXPECT_EQ(said["frobenius_norm"], 3);
  const std::string text = run({"info", path}).out;
  EXPECT_TRUE(mentions(text, "a \"b\"\\x0a"));
  EXPECT_TRUE(mentions(complaint({"info", folder / "\u009b2J\u00b5"}), "\\u009b2J\u00b5: No such"));
  EXPECT_TRUE(mentions(text, "\ntype: int64\nshape: 2 x 2\nentries: 2\nbytes: 32\nnonzeros: 3\n"));

  EXPECT_TRUE(mentions(complaint({"info", path, "--limit", "31"}), "takes 32 B"));
  EXPECT_EQ(answer({"info", path, "--limit", "31", "--header-only"})["bytes"], 32);
  EXPECT_TRUE(mentions(complaint({"info", folder.write("b", symmetric_text + std::string("x"))}),
                       "twin: " + folder / "b:5: there are more entries"));
}

TEST(command, convert_keeps_the_type_the_shape_and_the_values) {
  const scratch_folder folder;
  const std::string sparse = folder.write("a", symmetric_text);
  answer({"convert", sparse, folder / "b.mtx.gz"});
  EXPECT_TRUE(twin::inspect(folder / "b.mtx.gz").compressed);
  EXPECT_TRUE(twin::inspect(folder / "b.mtx.gz").coordinate);
  answer({"convert", folder / "b.mtx.gz", folder / "c.npy"});
  answer({"convert", folder / "c.npy", folder / "c.npy"});
  EXPECT_EQ(twin::inspect(folder / "c.npy").type, "int64");
  EXPECT_EQ(values_in(folder / "c.npy"), (doubles{1, -2, -2, 0}));
  answer({"convert", sparse, folder / "d.mtx", "--array"});
  EXPECT_EQ(content_of(folder / "d.mtx"),
            "%%MatrixMarket matrix array integer general\n2 2\n1\n-2\n-2\n0\n");

  const std::string cube = saved(folder / "cube.npy", twin::array<float, 3>({1, 2, 3}));
  EXPECT_TRUE(mentions(complaint({"convert", cube, folder / "d.mtx"}), "rank 2 at most"));
  EXPECT_EQ(values_in(folder / "d.mtx").size(), 4);
}

TEST(command, long_work_shows_progress_on_a_terminal) {
  const scratch_folder folder;
  const std::string slow = folder / "slow";
  ASSERT_EQ(mkfifo(slow.c_str(), 0600), 0);
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  setenv("TERM", "xterm", 1);

  command_run running({"info", slow}, ptsname(terminal));
  pollfd screen{.fd = terminal, .events = POLLIN};
  std::string shown(100, '\0');
  if (poll(&screen, 1, 30'000) == 1) {
    EXPECT_GT(read(terminal, shown.data(), shown.size()), 0);
  }
  folder.write("slow", symmetric_text);
  EXPECT_TRUE(mentions(running.wait().out, "sum: -3"));
  EXPECT_TRUE(mentions(shown, " s] "));
  close(terminal);
}

TWIN_DEVICE_SUITE(command_on);

TEST_P(command_on, bench_times_transfers_beside_a_baseline) {
  const json said = answer({"bench", "--size", "128K", "--device", GetParam()});
  EXPECT_EQ(said["warnings"].empty(), GetParam() == "cuda");
  ASSERT_EQ(said["transfers"].size(), has_memory() ? 9 : 4);
  const json& last = said["transfers"].back();
  EXPECT_EQ(last["bytes"], 128 << 10);
  EXPECT_EQ(last["plain"], GetParam() == "cuda" ? "cudaMemcpy, pageable" : "memcpy");
  EXPECT_GT(last["twin_us"], 0);
}

TEST_P(command_on, dot_maps_files_that_pass_the_limit_and_works_in_bands) {
  const scratch_folder folder;
  const auto made = [&](const std::string& name, twin::index rows, twin::index columns) {
    const twin::matrix<double> values(
        {rows, columns}, name == "b.npy" ? twin::layout::column_major : twin::layout::row_major);
    for (twin::index i = 0; i < rows * columns; ++i) {
      values(i / columns, i % columns) = static_cast<double>(i * 7 % 11 - 5);
    }
    return saved(folder / name, values);
  };
  const auto product_of = [&](const std::string& a, const std::string& b, const std::string& c) {
    answer({"dot", a, b, "-o", c, "--limit", "2000", "--device", GetParam()});
    return values_in(c);
  };
  // Bands of rows into a mapped file, bands of the inner extent, and a large product of small
  // files.
  for (const auto& [rows, inner, columns] : {std::tuple(90, 23, 17), {3, 200, 4}, {40, 2, 40}}) {
    const std::string a = made("a.npy", rows, inner);
    const std::string b = made("b.npy", inner, columns);
    const doubles left = values_in(a);
    const doubles right = values_in(b);
    doubles expected(static_cast<std::size_t>(rows) * columns);
    for (int i = 0; i < rows * columns; ++i) {
      for (int k = 0; k < inner; ++k) {
        expected[i] += left[i / columns * inner + k] * right[k * columns + i % columns];
      }
    }
    EXPECT_EQ(product_of(a, b, folder / "c.mtx"), expected);
    EXPECT_EQ(product_of(a, b, a), expected);
    EXPECT_EQ(twin::inspect(a).shape, (std::vector<twin::index>{rows, columns}));
  }
  const std::string ones = saved(folder / "ones.npy", twin::vector<double>::from(doubles(900, 1)));
  EXPECT_EQ(product_of(ones, ones, folder / "c.npy"), doubles{900});
  const std::string singles = saved(folder / "singles.npy", twin::vector<float>(900));
  EXPECT_TRUE(mentions(complaint({"dot", ones, singles, "-o", ones, "--limit", "2000"}),
                       "singles.npy: it takes more than the limit unless it is mapped"));
}

TEST(command, a_mapped_product_that_fails_leaves_the_old_result) {
  const scratch_folder folder;
  const std::string a = saved(folder / "a.npy", twin::matrix<double>({300, 300}));
  const std::string old = folder.write("c.npy", "old");
  setenv("TWIN_DEVICE_MEMORY", "1K", 1);
  const std::string said =
      complaint({"dot", a, a, "-o", old, "--limit", "2000", "--device", "sim"});
  unsetenv("TWIN_DEVICE_MEMORY");
  EXPECT_TRUE(mentions(said, "sim"));
  EXPECT_EQ(content_of(old), "old");
  EXPECT_EQ(folder.file_count(), 2);
}

TEST_P(command_on, dot_takes_every_pair_of_ranks_in_a_common_type) {
  const scratch_folder folder;
  const std::string a = saved(folder / "a.mtx", {{1, 2, 3}, {4, 5, 6}});
  const std::string two = saved(folder / "two.npy", twin::vector<std::int32_t>::from({1, -1}));
  const std::string three = saved(
      folder / "three.npy", twin::vector<std::complex<float>>::from({{0, 1}, {1, 0}, {2, 0}}));
  const std::string out = folder / "c.npy";
  const auto product = [&](const std::string& left, const std::string& right) {
    const json said = answer({"dot", left, right, "-o", out, "--device", GetParam()});
    EXPECT_EQ(said["device"], gpu().name());
    EXPECT_EQ(said["shape"], json(twin::inspect(out).shape));
    return twin::inspect(out).type + said["shape"].dump();
  };
  EXPECT_EQ(product(folder.write("s", symmetric_text), a), "float64[2,3]");
  EXPECT_EQ(values_in(out), (doubles{-7, -8, -9, -2, -4, -6}));
  EXPECT_EQ(product(a, three), "complex128[2]");
  EXPECT_EQ(values_in<complex>(out), (std::vector<complex>{{8, 1}, {17, 4}}));
  EXPECT_EQ(product(two, folder / "s"), "int64[2]");
  EXPECT_EQ(values_in(out), (doubles{3, -2}));
  EXPECT_EQ(product(three, three), "complex64[]");
  EXPECT_EQ(values_in<complex>(out), std::vector<complex>{4});
  EXPECT_TRUE(mentions(complaint({"dot", a, two, "-o", out}), "a.mtx (2 x 3) by " + two + " (2)"));
}

TEST(command, dot_warns_when_integers_may_wrap_around) {
  const scratch_folder folder;
  for (const std::int32_t value : {46'340, 46'341}) {
    const std::string a = saved(folder / "a.npy", twin::vector<std::int32_t>::from({value}));
    const json said = answer({"dot", a, a, "-o", folder / "c.npy", "--device", "cpu"});
    EXPECT_EQ(said["warnings"].size(), value - 46'340);
  }
}

TEST_P(command_on, solve_writes_the_solution_and_tells_how_far_to_trust_it) {
  const scratch_folder folder;
  const std::string a = saved(folder / "a.mtx", {{0, 2}, {4, 0}});
  const std::string b = saved(folder / "b.npy", {{2, 4, 0}, {4, 12, 0}});
  const auto solved = run({"solve", a, b, "-o", folder / "x.mtx", "--device", GetParam()});
  EXPECT_TRUE(mentions(solved.out, "\nscaled residual: 0\nrcond: 0.5\n"));
  EXPECT_EQ(solved.err, "");
  EXPECT_EQ(values_in(folder / "x.mtx"), (doubles{1, 3, 0, 1, 2, 0}));

  const auto nearly =
      run({"solve", saved(folder / "n.mtx", {{1, 1}, {1, 1 + 0x1p-52}}), "--device", GetParam()});
  EXPECT_EQ(nearly.status, 0);
  EXPECT_TRUE(mentions(nearly.err, "n.mtx: the matrix is singular to working precision"));
  const std::string singular = complaint({"solve", saved(folder / "s.mtx", {{1, 2}, {2, 4}}), "-o",
                                          folder / "x.mtx", "--device", GetParam()});
  EXPECT_TRUE(mentions(singular, folder / "s.mtx\" is singular"));
  EXPECT_EQ(values_in(folder / "x.mtx").size(), 6);
}

constexpr const char* vast_text =
    "%%MatrixMarket matrix coordinate integer symmetric\n"
    "1000000 1000000 2\n1 1 3\n1000000 2 -4\n";

TEST_P(command_on, a_sparse_file_of_a_vast_order_stays_sparse) {
  const scratch_folder folder;
  const std::string a = folder.write("a", vast_text);
  const std::string out = folder / "c.mtx";
  EXPECT_EQ(answer({"info", a})["nonzeros"], 3);
  answer({"convert", a, folder / "b.mtx.gz"});
  answer({"dot", a, folder / "b.mtx.gz", "-o", out, "--device", GetParam()});
  EXPECT_EQ(content_of(out),
            "%%MatrixMarket matrix coordinate integer general\n1000000 1000000 3\n"
            "1 1 9\n2 2 16\n1000000 1000000 16\n");
  const std::string x =
      folder.write("x", "%%MatrixMarket vector coordinate real general\n1000000 1\n1000000 0.5\n");
  for (const auto& [left, right] : {std::pair(a, x), std::pair(x, a)}) {
    answer({"dot", left, right, "-o", folder / "y.npy", "--device", GetParam()});
    EXPECT_EQ(values_in(folder / "y.npy").at(1), -2);
  }
  EXPECT_TRUE(mentions(complaint({"dot", a, a, "-o", folder / "c.npy"}), ".mtx would stay sparse"));
  EXPECT_TRUE(mentions(complaint({"solve", a}), "--method cg"));
}

TEST(command, a_small_sparse_product_is_an_array_file_unless_asked) {
  const scratch_folder folder;
  const std::string a =
      folder.write("a", "%%MatrixMarket matrix coordinate real general\n9 9 1\n1 1 2\n");
  const std::string out = folder / "c.mtx";
  answer({"dot", a, a, "-o", out});
  EXPECT_TRUE(content_of(out).starts_with("%%MatrixMarket matrix array real general\n9 9\n4\n0\n"));
  const std::string dense = saved(folder / "dense.npy", {{2}});
  for (const std::string& each : {a, dense}) {
    answer({"dot", each, each, "-o", out, "--coordinate"});
    EXPECT_TRUE(content_of(out).ends_with(" 1\n1 1 4\n"));
  }
}

TEST_P(command_on, solve_iterates_or_says_why_it_could_not) {
  const scratch_folder folder;
  const std::string a = saved(folder / "a.mtx", {{2, 1, 0}, {1, 3, 0}, {0, 0, 7}});
  const std::string b = saved(folder / "b.npy", {{4, 0}, {7, 0}, {21, 0}});
  for (const char* method : {"cg", "bicgstab", "gmres"}) {
    const json said = answer({"solve", a, b, "--method", method, "--jacobi", "-o", folder / "x.npy",
                              "--device", GetParam()});
    EXPECT_GT(said["iterations"], 0);
    EXPECT_LE(said["relative_residual"], 1e-8);
    const doubles x = values_in(folder / "x.npy");
    for (int i = 0; i < 6; ++i) EXPECT_NEAR(x.at(i), i % 2 == 0 ? 1 + i / 2.0 : 0, 1e-7);
    EXPECT_TRUE(mentions(complaint({"solve", a, "--method", method, "--max-iterations", "1",
                                    "--device", GetParam()}),
                         a + ": " + method + " did not converge"));
  }
}

TEST(command, solve_checks_the_options_of_its_method) {
  const scratch_folder folder;
  const std::string a = saved(folder / "a.mtx", {{0, 1}, {1, 0}});
  EXPECT_TRUE(mentions(complaint({"solve", a, "--method", "cg", "--jacobi"}), a + ": Jacobi"));
  EXPECT_TRUE(mentions(complaint({"solve", a, "--method", "qr"}, 2), "--method"));
  EXPECT_TRUE(mentions(complaint({"solve", a, "--jacobi"}, 2), "need --method"));
  EXPECT_TRUE(
      mentions(complaint({"solve", a, "--method", "cg", "--tolerance", "nan"}, 2), "and 1"));
}

TEST(command, solve_refuses_what_has_no_solution_to_give) {
  const scratch_folder folder;
  const std::string one = saved(folder / "one.npy", {{1}});
  const std::string column = saved(folder / "column.npy", {{1}, {2}});
  EXPECT_TRUE(mentions(complaint({"solve", column}), "(2 x 1): it is not square"));
  EXPECT_TRUE(mentions(complaint({"solve", one, column}), "rows differ"));
  EXPECT_TRUE(
      mentions(complaint({"solve", one, "-o", folder / "x.csv"}), "x.csv: the name gives no"));
  EXPECT_TRUE(
      mentions(complaint({"solve", one, saved(folder / "nan.npy", {{NAN}}), "--device", "cpu"}),
               "nan.npy: cannot solve, as entry (1, 1) is infinite or NaN"));
  EXPECT_TRUE(mentions(complaint({"solve", saved(folder / "tiny.npy", {{1e-300}}),
                                  saved(folder / "huge.npy", {{1e300}}), "--device", "cpu"}),
                       "overflows float64"));
}

TEST(command_limits, a_file_that_memory_cannot_hold_is_named_once) {
#ifdef TWIN_SANITIZED
  GTEST_SKIP() << "a sanitizer needs more address space";
#endif
  const scratch_folder folder;
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  const std::string big = folder.write("big.mtx", banner + "8000 8000 1\n1 1 2\n");
  const std::string tall = folder.write("tall.mtx", banner + "200000000 8000 1\n1 1 2\n");
  const std::string out = folder / "out.npy";
  for (words arguments : {words{"info", tall}, words{"convert", big, out}, words{"solve", big},
                          words{"dot", tall, big, "-o", folder / "out.mtx"}}) {
    arguments.insert(arguments.end(), {"--device", "cpu"});
    const auto ran = command_run(arguments, "", 400'000).wait();
    EXPECT_EQ(ran.status, 1);
    EXPECT_TRUE(ran.err.starts_with("twin: " + arguments[1] + ": the host has no room for "))
        << ran.err;
  }
}

/// |A x - A 1| / (|A| |x| n 2^-52) in the infinity norm, worked out from the files alone.
double residual_of(const std::string& matrix_path, const std::string& solution_path) {
  const std::vector<complex> x = values_in<complex>(solution_path);
  const auto a = twin::load<complex, 2>(matrix_path, {.allow_rounding = true}).read(twin::host);
  const auto* parts = reinterpret_cast<const double*>(a.data());
  double error = 0;
  double a_norm = 0;
  double x_norm = 0;
  const std::size_t n = x.size();
  for (const complex own : x) {
    complex row_error;
    double row_norm = 0;
    for (std::size_t j = 0; j < n; ++j, parts += 2) {
      if (parts[0] == 0 && parts[1] == 0) continue;
      row_error += complex(parts[0], parts[1]) * (x[j] - 1.0);
      row_norm += std::hypot(parts[0], parts[1]);
    }
    if (std::isnan(std::abs(row_error))) return NAN;
    error = std::max(error, std::abs(row_error));
    a_norm = std::max(a_norm, row_norm);
    x_norm = std::max(x_norm, std::abs(own));
  }
  return error / (a_norm * x_norm * static_cast<double>(n) * 0x1p-52);
}

TEST_P(command_on, every_regular_public_matrix_solves_with_a_scaled_residual_below_one) {
  const auto files = public_files();
  if (files.empty()) GTEST_SKIP() << "TWIN_TEST_DATA has no expected.tsv";
  const scratch_folder folder;
  int solved = 0;
  for (const public_file& file : files) {
    if (file.text("cond1").empty()) continue;
    SCOPED_TRACE(file.path);
    const words arguments{"solve", file.path, "-o", folder / "x.npy", "--device", GetParam()};
    if (std::isinf(file.number("cond1"))) {
      EXPECT_TRUE(mentions(complaint(arguments), "singular"));
      continue;
    }
    const json said = answer(arguments);
    EXPECT_LT(said["scaled_residual"].get<double>(), 1);
    EXPECT_LT(residual_of(file.path, folder / "x.npy"), 1);
    // The estimate of the condition number is a lower bound, and seldom off by more than three.
    const double excess = said["rcond"].get<double>() * file.number("cond1");
    EXPECT_TRUE(excess > 0.99 && excess < 3) << excess;
    EXPECT_TRUE(said["warnings"].empty());
    ++solved;
  }
  EXPECT_GT(solved, 0);
}

}  // namespace
}  // namespace twin_test
