// Timings that other programs take: Python scripts, and programs on MPI ranks.

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "harness/json.hpp"

namespace bench {

namespace {

/// The exit status of timing.require.
constexpr int module_is_missing = 77;

struct outcome {
  int status;
  std::string output;
};

/// Runs a program with no shell in between. Gives nothing if there is no such program.
std::optional<outcome> run_program(std::vector<std::string> words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t count = 0; (count = read(ends[0], block.data(), block.size())) > 0;) {
    output.append(block.data(), count);
  }
  close(ends[0]);
  if (failure == ENOENT) return std::nullopt;
  if (failure != 0) throw std::system_error(failure, std::generic_category(), words[0]);

  int status = 0;
  waitpid(child, &status, 0);
  return outcome{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
}

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

std::vector<timing> python_timings(const std::string& script,
                                   const std::vector<std::string>& arguments) {
  const char* chosen = std::getenv("TWIN_BENCH_PYTHON");
  std::vector<std::string> words = {chosen ? chosen : "python3",
                                    own_folder() / "twin_bench_python" / script};
  words.insert(words.end(), arguments.begin(), arguments.end());

  const auto ran = run_program(words);
  if (!ran || ran->status == module_is_missing) {
    fmt::print("{}: skipped, {} is missing\n", script, ran ? "a Python module" : words[0]);
    return {};
  }
  if (ran->status != 0) {
    throw std::runtime_error(fmt::format("{} ended with status {}", script, ran->status));
  }
  return parse_timings(ran->output);
}

void add_python_rows(report& out, const std::string& script, std::vector<row> rows) {
  std::erase_if(rows, [&](const row& each) { return !out.wants(each.name); });
  if (rows.empty()) return;
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const row& each : rows) names.push_back(each.name);

  const std::vector<timing> timings = python_timings(script, names);
  std::string unfinished;
  for (const row& each : rows) {
    result measured{.row = each};
    for (const timing& one : timings_of_row(each.name, timings)) {
      (one.name == "twinarray" ? measured.twin : measured.baselines.emplace_back()) = one;
    }
    if (timings.empty()) {
      out.skip(each.name, "it needs the Python package and those of its baselines");
    } else if (measured.twin.repeats == 0 || measured.rival() == nullptr) {
      unfinished += " " + each.name;
    } else {
      out.add(std::move(measured));
    }
  }
  if (!unfinished.empty()) throw std::runtime_error(script + " did not finish" + unfinished);
}

std::vector<timing> mpi_timings(int ranks, const std::string& program,
                                const std::vector<std::string>& arguments) {
  std::vector<std::string> words = {"bash", own_folder() / "on-ranks", std::to_string(ranks),
                                    own_folder() / program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto ran = run_program(words);
  if (!ran || ran->status != 0) throw std::runtime_error(program + " failed");
  return parse_timings(ran->output);
}

}  // namespace bench
