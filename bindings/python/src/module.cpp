#include "binding.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature
NB_MODULE(_core, core) {
  using namespace twin::python;
  // Arrays may outlive the interpreter, in another library's tensors or in a C program's hands.
  nb::set_leak_warnings(false);
  core.attr("version") = TWIN_PYTHON_VERSION;
  add_exceptions();
  add_places(core);
  add_arrays(core);
  add_state(core);
  add_copies(core);
  add_scopes(core);
  add_dlpack(core);
  add_handles(core);
  add_elementwise(core);
  add_reductions(core);
  add_indexing(core);
  add_sorting(core);
  add_fft(core);
  add_filters(core);
  add_shapes(core);
  add_creation(core);
  add_factorisations(core);
  add_linalg(core);
  add_sparse(core);
  add_kernels(core);
  add_graphs(core);
  add_tiles(core);
  add_files(core);
  add_report(core);
  add_settings(core);
}
