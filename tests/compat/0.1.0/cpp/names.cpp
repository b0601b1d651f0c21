// Uses each public C++ name of 0.1.0, and each overload. It writes files in its working directory.
//
//   names DATA_FOLDER      all but twin::mpi
//   names                  twin::mpi, on two ranks with TWIN_DEVICE=sim TWIN_MPI_TRANSPORT=staged

#include "arrays.hpp"
#include "copies.hpp"
#include "files.hpp"
#include "maths.hpp"
#include "mpi.hpp"
#include "places.hpp"

int main(int argc, char** argv) {
  if (argc == 1) {
    use_mpi();
    return 0;
  }
  use_devices();
  use_settings();
  use_sim();
  use_report();
  use_shapes();
  use_arrays();
  use_state();
  use_scopes();
  use_elements();
  use_raw();
  use_buffers();
  use_textures();
  use_arithmetic();
  use_functions();
  use_reductions();
  use_products();
  use_solves();
  use_files();
  open_stored_files(argv[1]);
}
