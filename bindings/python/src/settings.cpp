// The settings of the whole process.

#include <twin/check.hpp>
#include <twin/detail/embedding.hpp>
#include <twin/settings.hpp>
#include <twin/sim.hpp>

#include "binding.hpp"

namespace twin::python {

void add_settings(nb::module_& core) {
  using unlocked = nb::call_guard<gil_released>;
  core.def("thread_count", thread_count);
  core.def("set_thread_count", set_thread_count, unlocked());
  core.def("pinned_memory_limit", pinned_memory_limit);
  core.def("set_pinned_memory_limit", set_pinned_memory_limit);
  core.def("pinned_memory_in_use", pinned_memory_in_use);
  core.def("memory_budget", [](const held_place& p) { return memory_budget(p.at.device()); });
  core.def(
      "set_memory_budget",
      [](const held_place& p, index bytes) { set_memory_budget(p.at.device(), bytes); },
      unlocked());
  core.def(
      "memory_in_use", [](const held_place& p) { return memory_in_use(p.at.device()); },
      unlocked());
  core.def("trim_caches", trim_caches, unlocked());
  core.def("is_checking", is_checking);
  core.def("finish_checks", finish_checks, unlocked());
  core.def("add_library_folder",
           [](const nb::bytes& name) { detail::add_library_folder(path_of(name)); });
  core.def("seed_sim", sim::seed, unlocked());
  core.def("set_sim_page_size",
           [](const held_place& p, index bytes) { sim::set_page_size(p.at.device(), bytes); });
  core.def("fail_sim_call", [](const held_place& p, index n, bool sticky) {
    sim::fail_call(p.at.device(), n, sticky ? sim::failure::sticky : sim::failure::passing);
  });
}

}  // namespace twin::python
