#include "operands.hpp"

#include <fmt/core.h>

#include <new>
#include <twin/error.hpp>

namespace twin::cli {

index large_bytes(const request& asked) {
  constexpr index usual = index{256} << 20;
  return std::min(usual, asked.limit.value_or(usual));
}

operand::operand(const std::string& path) : path_(path), file_(path) {
  if (shape().size() != 1 && shape().size() != 2) {
    throw std::runtime_error(fmt::format("{}: expected a vector or a matrix, but it holds {}", path,
                                         shape_text(shape())));
  }
}

std::string operand::text() const { return fmt::format("{} ({})", path_, shape_text(shape())); }

void operand::refuse_unmappable(const std::string& wanted, const format_error& obstacle) const {
  // The library's advice is to load such a file, which has been ruled out.
  std::string cause = cause_of(obstacle).substr(path_.size() + 2);
  cause = type() == wanted ? cause.substr(0, cause.find(';'))
                           : fmt::format("it holds {} and the product is in {}", type(), wanted);
  throw format_error(
      fmt::format("{}: it takes more than the limit unless it is mapped, but {}; raise --limit, or "
                  "save it as a "
                  "plain .npy of {}",
                  path_, cause, wanted));
}

std::string common_type(const operand& a, const operand& b) {
  const auto both = [&](auto is) { return is(a.type()) && is(b.type()); };
  const bool real = both([](const std::string& type) { return !type.starts_with("complex"); });
  if (real && both([](const std::string& type) { return !type.starts_with("float"); })) {
    return both([](const std::string& type) { return type == "int32"; }) ? "int32" : "int64";
  }
  const bool single = both([](const std::string& type) {
    return type == "float16" || type == "float32" || type == "complex64";
  });
  if (real) return single ? "float32" : "float64";
  return single ? "complex64" : "complex128";
}

result blaming(const std::string& files, const std::function<result()>& work) {
  try {
    return work();
  } catch (const format_error&) {
    throw;
  } catch (const singular_matrix&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(files + ": the host is out of memory");
  } catch (const error& failure) {
    const std::string_view message = failure.what();
    if (message.starts_with("twin::load: ") || message.starts_with("twin::save: ")) throw;
    throw std::runtime_error(files + ": " + cause_of(failure));
  }
}

}  // namespace twin::cli
