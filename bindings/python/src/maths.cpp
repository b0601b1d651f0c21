// Operations, on operands that already have one type and one shape.

#include <algorithm>
#include <array>
#include <cstring>
#include <twin/detail/elementwise_core.hpp>
#include <twin/detail/linalg_core.hpp>
#include <twin/detail/reduction_core.hpp>

#include "binding.hpp"

namespace twin::python {

namespace {

namespace linalg = detail::linalg;
using detail::map_function;
using detail::reduction;

/// An array, the bytes of one value, or None.
detail::map_operand operand_of(nb::handle given) {
  detail::map_operand operand;
  if (nb::isinstance<nb::bytes>(given)) {
    const auto value = nb::borrow<nb::bytes>(given);
    std::memcpy(operand.value.data(), value.data(), std::min(value.size(), operand.value.size()));
  } else if (!given.is_none()) {
    operand.array = &nb::cast<const array_handle&>(given).ref;
  }
  return operand;
}

nb::object map_elements(map_function function, nb::handle first, nb::handle second,
                        const held_place* given) {
  const detail::map_operand a = operand_of(first);
  const detail::map_operand b = operand_of(second);
  return to_python(run_at(given, [&](const place& at, source_line where) {
    return detail::map(function, a, b, at, where);
  }));
}

void map_elements_into(const array_handle& out, map_function function, nb::handle first,
                       nb::handle second, const held_place* given) {
  const detail::map_operand a = operand_of(first);
  const detail::map_operand b = operand_of(second);
  run_at(given, [&](const place& at, source_line where) {
    detail::map_into(function, out.output(), a, b, at, where);
  });
}

void add_elementwise(nb::module_& core) {
  // Under the names of NumPy's ufuncs.
  nb::enum_<map_function>(core, "Function")
      .value("add", map_function::add)
      .value("subtract", map_function::subtract)
      .value("multiply", map_function::multiply)
      .value("divide", map_function::divide)
      .value("minimum", map_function::minimum)
      .value("maximum", map_function::maximum)
      .value("power", map_function::pow)
      .value("negative", map_function::negate)
      .value("absolute", map_function::abs)
      .value("conjugate", map_function::conj)
      .value("real", map_function::real)
      .value("imag", map_function::imag)
      .value("sqrt", map_function::sqrt)
      .value("exp", map_function::exp)
      .value("log", map_function::log)
      .value("sin", map_function::sin)
      .value("cos", map_function::cos)
      .value("tan", map_function::tan)
      .value("tanh", map_function::tanh)
      .value("floor", map_function::floor)
      .value("ceil", map_function::ceil)
      .value("rint", map_function::round)
      .value("cast", map_function::cast);
  core.def("map", map_elements, nb::arg(), nb::arg(), nb::arg("b").none(), place_argument());
  core.def("map_into", map_elements_into, nb::arg(), nb::arg(), nb::arg(), nb::arg("b").none(),
           place_argument());
  core.def(
      "transpose",
      [](const array_handle& a, const held_place* given) {
        return to_python(run_at(given, [&](const place& at, source_line where) {
          return detail::transpose(a.ref, at, where);
        }));
      },
      nb::arg(), place_argument());
}

void add_reductions(nb::module_& core) {
  nb::enum_<reduction>(core, "Reduction")
      .value("sum", reduction::sum)
      .value("abs_sum", reduction::abs_sum)
      .value("norm", reduction::norm)
      .value("min", reduction::min)
      .value("max", reduction::max)
      .value("argmin", reduction::argmin)
      .value("argmax", reduction::argmax)
      .value("abs_argmax", reduction::abs_argmax);
  core.def(
      "reduce",
      [](reduction which, const array_handle& a, const held_place* given) {
        return to_python(run_at(given, [&](const place& at, source_line where) {
          return detail::reduce(which, a.ref, at, where);
        }));
      },
      nb::arg(), nb::arg(), place_argument());

  const auto add_sweep = [&](const char* name, detail::vector_sweep which) {
    core.def(
        name,
        [which](const array_handle& a, const held_place* given) {
          return to_python(run_at(given, [&](const place& at, source_line where) {
            return detail::sweep(which, a.ref, at, where);
          }));
        },
        nb::arg(), place_argument());
  };
  add_sweep("cumsum", detail::vector_sweep::cumsum);
  add_sweep("sort", detail::vector_sweep::sort);
}

/// Calls `work(call)` without the lock.
template <class Work>
auto run_linalg(const char* operation, const held_place* given, const Work& work) {
  return run_at(given, [&](const place& at, source_line where) {
    return work(linalg::call{operation, at, where});
  });
}

void add_products(nb::module_& core) {
  using pair_function = array_ref (*)(const array_ref&, const array_ref&, const linalg::call&);
  const auto add_pair = [&](const char* name, const char* operation, pair_function function) {
    core.def(
        name,
        [=](const array_handle& a, const array_handle& b, const held_place* given) {
          return to_python(run_linalg(operation, given, [&](const linalg::call& how) {
            return function(a.ref, b.ref, how);
          }));
        },
        nb::arg(), nb::arg(), place_argument());
  };
  add_pair("dot", "twin::dot", linalg::multiply);
  add_pair("vdot", "twin::vdot",
           [](const array_ref& x, const array_ref& y, const linalg::call& how) {
             array_ref out = detail::make_array(x->type, {}, layout::row_major, how.where);
             linalg::vdot_into(out, x, y, how);
             return out;
           });
  add_pair("solve", "twin::solve",
           [](const array_ref& a, const array_ref& b, const linalg::call& how) {
             return linalg::solve(nullptr, a, b, how);
           });
  core.def(
      "dot_into",
      [](const array_handle& out, const array_handle& a, const array_handle& b,
         const held_place* given) {
        run_linalg("twin::dot", given, [&](const linalg::call& how) {
          linalg::multiply_into(out.output(), {a.ref, b.ref}, how);
        });
      },
      nb::arg(), nb::arg(), nb::arg(), place_argument());
}

void add_factors(nb::module_& core) {
  using factors = linalg::factorisation;
  nb::class_<factors>(core, "Factors")
      .def(
          "solve",
          [](const factors& lu, const array_handle* b, const held_place* given) {
            return to_python(run_linalg("twin::solve", given, [&](const linalg::call& how) {
              return linalg::solve(nullptr, lu, b != nullptr ? b->ref : nullptr, how);
            }));
          },
          nb::arg("b").none(), place_argument())
      .def(
          "rcond",
          [](const factors& lu, const held_place* given) {
            return run_linalg("twin::rcond", given,
                              [&](const linalg::call& how) { return linalg::rcond(lu, how); });
          },
          place_argument())
      .def(
          "log_determinant",
          [](const factors& lu, const held_place* given) {
            const auto [sign, log_abs] = run_linalg(
                "twin::log_determinant", given,
                [&](const linalg::call& how) { return linalg::log_determinant(lu, how); });
            return nb::make_tuple(sign.real(), sign.imag(), log_abs);
          },
          place_argument());
  core.def(
      "lu",
      [](const array_handle& a, const held_place* given) {
        return run_linalg("twin::lu", given,
                          [&](const linalg::call& how) { return linalg::factorise(a.ref, how); });
      },
      nb::arg(), place_argument());
}

}  // namespace

void add_maths(nb::module_& core) {
  add_elementwise(core);
  add_reductions(core);
  add_products(core);
  add_factors(core);
}

}  // namespace twin::python
