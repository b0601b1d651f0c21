#pragma once

#include <charconv>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <twin/shape.hpp>

namespace heat {

inline constexpr const char* usage =
    "usage: mpirun -n RANKS heat_mpi [OPTION...]\n"
    "  --size N           cells along an edge (64)\n"
    "  --steps S          steps in time (100)\n"
    "  --periodic         wraps around, rather than hold the walls at zero\n"
    "  -o FILE.npy        saves the result\n"
    "  --picture FILE.png draws its middle slice\n"
    "  --report           prints what the ranks moved\n";

struct options {
  twin::index size = 64;
  twin::index steps = 100;
  bool periodic = false;
  bool report = false;
  bool help = false;
  std::string output;
  std::string picture;
};

/// Throws std::invalid_argument.
inline options parse(std::span<char*> words) {
  options given;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string name = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::invalid_argument(name + " needs a value");
      return std::string(words[i]);
    };
    const auto number = [&](twin::index least) {
      const std::string text = value();
      twin::index result = 0;
      const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), result);
      if (status == std::errc() && *end == '\0' && result >= least) return result;
      throw std::invalid_argument(name + " takes a whole number from " + std::to_string(least) +
                                  ", not \"" + text + '"');
    };
    const auto file = [&](const char* ending) {
      std::string path = value();
      if (path.ends_with(ending)) return path;
      throw std::invalid_argument(name + " takes a name that ends in " + ending);
    };
    if (name == "--size") {
      given.size = number(1);
    } else if (name == "--steps") {
      given.steps = number(0);
    } else if (name == "-o" || name == "--output") {
      given.output = file(".npy");
    } else if (name == "--picture") {
      given.picture = file(".png");
    } else if (name == "--periodic") {
      given.periodic = true;
    } else if (name == "--report") {
      given.report = true;
    } else if (name == "-h" || name == "--help") {
      given.help = true;
    } else {
      throw std::invalid_argument("there is no option \"" + name + '"');
    }
  }
  return given;
}

}  // namespace heat
