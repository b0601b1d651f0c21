#include "ops/engine/cuda/kernel_source.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace twin::detail::cuda {

namespace {

const char* type_name(number_type type) {
  static constexpr std::array names{
#define TWIN_ROW(name, in_kernels, in_public) #in_kernels,
      TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
  };
  return names.at(static_cast<std::size_t>(type));
}

std::string_view short_name(map_function function) {
  return std::string_view(row_of(function).operation).substr(6);
}

std::string functor_name(const instruction& each) {
  if (each.function == map_function::cast)
    return fmt::format("converted<{}>", type_name(each.type));
#define TWIN_ROW(number, name) \
  if (each.function == private_function::name) return "functor::" #name;
  TWIN_PRIVATE_FUNCTIONS(TWIN_ROW)
#undef TWIN_ROW
  return fmt::format("functor::{}", short_name(each.function));
}

const char* reducer_name(reducer_kind kind) {
  static constexpr std::array names{
#define TWIN_ROW(name, types) #name,
      TWIN_REDUCERS(TWIN_ROW)
#undef TWIN_ROW
  };
  return names.at(static_cast<std::size_t>(kind));
}

/// A boolean is read as a byte, since any but 0 is true.
const char* read_type(const instruction& reads) {
  return type_name(element_for(reads.type) == type_of<bool> ? number_type::u8 : reads.type);
}

const char* bin_type(const instruction& adds) {
  return type_name(adds.op == opcode::tally ? number_type::u32 : adds.type);
}

/// Writes the members of the `Body` that the kernels of device/ take.
class body_writer {
 public:
  body_writer(const program& steps, const kernel_form& form) : steps_(steps), form_(form) {
    const bool reduces =
        form.family != kernel_family::map && form.family != kernel_family::map_into_bins;
    for (int i = 0; i < steps.size() - (reduces ? 1 : 0); ++i) write(i);
    if (reduces) write_reducer(steps.back());
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"(struct body {{
  struct values {{
{}  }};
  template <int Width>
  TWIN_INLINE static void load(values (&v)[Width], const point<form>& at) {{
{}  }}
  TWIN_INLINE static void compute(values& v, const arguments<form>& given) {{
{}  }}
  template <int Width>
  TWIN_INLINE static void store(const values (&v)[Width], const point<form>& at) {{
{}  }}
  TWIN_INLINE static void scatter(const values& v, const arguments<form>& given, void* bins) {{
{}  }}
{}}};
)",
                       members_, loads_, computes_, stores_, scatters_, reducer_);
  }

 private:
  void write(int i) {
    const instruction& each = steps_[i];
    const char* const type = type_name(each.type);
    const auto [a, b, c] = each.arguments;
    const auto assign = [&](const std::string& value) {
      computes_ += fmt::format("    v.v{} = {};\n", i, value);
    };
    if (!each.is_effect()) members_ += fmt::format("    {} v{};\n", type, i);
    switch (each.op) {
      case opcode::load:
        loads_ +=
            fmt::format("    at.load<{}, {}, &values::v{}>(v);\n", each.slot, read_type(each), i);
        break;
      case opcode::position:
        loads_ += fmt::format("    at.locate<{}, &values::v{}>(v);\n", each.slot, i);
        break;
      case opcode::constant:
        assign(fmt::format("given.constant<{}>({})", type, each.slot));
        break;
      case opcode::apply:
        assign(fmt::format("{}({})", functor_name(each), argument_list(each)));
        break;
      case opcode::gather:
        assign(fmt::format("{} ? given.table<{}>({})[v.v{}] : {}()", condition(b), read_type(each),
                           each.slot, a, read_type(each)));
        break;
      case opcode::search:
        assign(fmt::format("count_before(given.table<{}>({}), v.v{}, v.v{}, v.v{}, {})",
                           type_name(steps_[a].type), each.slot, b, c, a,
                           each.function == map_function::less_equal));
        break;
      case opcode::store:
        stores_ += fmt::format("    at.store<{}, {}, &values::v{}>(v);\n", each.slot, type, a);
        break;
      case opcode::scatter:
        scatters_ += fmt::format("    if ({}) given.table<{}>({})[v.v{}] = v.v{};\n", condition(b),
                                 type, each.slot, a, c);
        break;
      case opcode::combine:
      case opcode::tally:
        write_accumulation(each);
        break;
    }
  }

  void write_accumulation(const instruction& each) {
    const auto [offset, enabled, value] = each.arguments;
    const bool in_bins = form_.family == kernel_family::map_into_bins;
    if (in_bins && each.op == opcode::tally) {
      scatters_ +=
          fmt::format("    atomicAdd(static_cast<u32*>(bins) + ({} ? int(v.v{}) : -1), 1);\n",
                      condition(enabled), offset);
      return;
    }
    const char* const type = in_bins ? bin_type(each) : type_name(each.type);
    const std::string target =
        in_bins ? fmt::format("static_cast<{}*>(bins) + static_cast<int>(v.v{})", type, offset)
                : fmt::format("given.table<{}>({}) + v.v{}", type, each.slot, offset);
    const bool tallies = each.op == opcode::tally;
    scatters_ += fmt::format("    if ({}) atomic_{}<{}>({}, {});\n", condition(enabled),
                             short_name(tallies ? map_function::add : each.function), type, target,
                             tallies ? "1" : fmt::format("v.v{}", value));
  }

  void write_reducer(const instruction& store) {
    const int value = store.arguments[0];
    reducer_ = fmt::format(R"(  using reducer = maths::reducer::{}<{}>;
  using output = {};
  static constexpr int output_operand = {};
  TWIN_INLINE static auto input(const values& v) {{ return v.v{}; }}
)",
                           reducer_name(form_.reducer), type_name(steps_[value].type),
                           type_name(store.type), store.slot, value);
  }

  static std::string condition(std::uint8_t enabled) {
    return enabled == instruction::none ? "true" : fmt::format("v.v{}", enabled);
  }

  static std::string argument_list(const instruction& each) {
    std::string list;
    for (const std::uint8_t id : each.arguments) {
      if (id != instruction::none) list += fmt::format("{}v.v{}", list.empty() ? "" : ", ", id);
    }
    return list;
  }

  const program& steps_;
  const kernel_form& form_;
  std::string members_;
  std::string loads_;
  std::string computes_;
  std::string stores_;
  std::string scatters_;
  std::string reducer_;
};

struct family_source {
  const char* header;
  std::span<const char* const> kernels;
};

family_source source_of(kernel_family family) noexcept {
  static constexpr std::array mapping{"twin_map"};
  static constexpr std::array reducing{"twin_reduce_chunks", "twin_merge_chunks"};
  static constexpr std::array scanning{"twin_reduce_chunks", "twin_carry_chunks",
                                       "twin_scan_chunks"};
  static constexpr std::array in_parts{"twin_reduce_part", "twin_merge_chunks"};
  static constexpr std::array short_results{"twin_reduce_short"};
  if (family == kernel_family::reduce) return {"reduce", reducing};
  if (family == kernel_family::reduce_short) return {"reduce_short", short_results};
  if (family == kernel_family::reduce_part) return {"reduce_part", in_parts};
  if (family == kernel_family::scan) return {"scan", scanning};
  return {"map", mapping};
}

/// The statement of one of the family's kernels.
std::string kernel_call(const program& steps, kernel_family family, std::string_view name) {
  if (family != kernel_family::map_into_bins) return fmt::format("{}<body>(given)", name.substr(5));
  const instruction& adds = *std::ranges::find_if(steps, &instruction::accumulates);
  return fmt::format("map_into_bins<body, {}, {}>(given, {})", bin_type(adds), type_name(adds.type),
                     adds.slot);
}

}  // namespace

std::span<const char* const> kernel_names(kernel_family family) noexcept {
  return source_of(family).kernels;
}

std::string kernel_source(const program& steps, const kernel_form& form) {
  std::string source = fmt::format(
      R"(#include "ops/engine/cuda/device/{}.cuh"
#include "ops/maths/functors.hpp"
#include "ops/maths/random.hpp"
namespace twin::detail::maths {{
struct form {{
  using offset = {};
  static constexpr u64 steps = {:#x};
  static constexpr int rank = {}, kept = {}, operands = {}, constants = {}, width = {}, unroll = {};
  static constexpr u32 lanes = {}, group = {};
}};
{})",
      source_of(form.family).header, form.has_long_offsets ? "i64" : "i32", form.steps, form.rank,
      form.kept, form.operands, form.constants, form.width, form.unroll, form.lanes, form.group,
      body_writer(steps, form).text());
  // Unless told that four resident blocks will do, ptxas saves registers by putting off the loads.
  for (const char* const name : kernel_names(form.family)) {
    source += fmt::format(R"(extern "C" __global__ void __launch_bounds__(block_size, 4)
{}(const __grid_constant__ arguments<form> given) {{ {}; }}
)",
                          name, kernel_call(steps, form.family, name));
  }
  return source + "}\n";
}

}  // namespace twin::detail::cuda
