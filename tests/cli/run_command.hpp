#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/scratch.hpp"

namespace twin_test {

/// One run of the `twin` command that lies beside the test program.
class command_run {
 public:
  /// Standard error goes to `error_file` if there is one. `memory_kib` limits the address space.
  explicit command_run(std::vector<std::string> words, const std::string& error_file = "",
                       int memory_kib = 0) {
    words.insert(words.begin(),
                 std::filesystem::read_symlink("/proc/self/exe").replace_filename(TWIN_COMMAND));
    if (memory_kib > 0) {
      const std::string script = "ulimit -v " + std::to_string(memory_kib) + R"( && exec "$@")";
      words.insert(words.begin(), {"/bin/sh", "-c", script, "sh"});
    }
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    const std::string out_path = streams_ / "out";
    const std::string err_path = error_file.empty() ? streams_ / "err" : error_file;
    constexpr int flags = O_WRONLY | O_CREAT | O_NOCTTY;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path.c_str(), flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path.c_str(), flags, 0600);
    const int failure = posix_spawn(&child_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), words[0]);
  }

  struct outcome {
    int status;  ///< -1 if a signal ended it.
    std::string out;
    std::string err;
  };

  outcome wait() {
    int status = 0;
    waitpid(child_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, content_of(streams_ / "out"),
            content_of(streams_ / "err")};
  }

 private:
  scratch_folder streams_;
  pid_t child_ = 0;
};

}  // namespace twin_test
