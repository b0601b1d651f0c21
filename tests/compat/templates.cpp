// Instantiates every public template of today's headers, so that each compiler sees its body. The
// release's program has those of 0.1.0. A newer one goes here.

#include "0.1.0/cpp/names.cpp"
#include "fft_templates.hpp"
#include "file_templates.hpp"
#include "filter_templates.hpp"
#include "kernel_templates.hpp"
#include "maths_templates.hpp"
#include "sparse_templates.hpp"

// All the members of these, but for those that are templates themselves.
template class twin::array<float, 2>;
template class twin::array<const complex, 1>;
template class twin::array<int, 0>;
template class twin::detail::element_access<float, 2>;
template class twin::detail::element_access<const complex, 1>;
template class twin::detail::slicing<twin::array<float, 2>, 2>;
template class twin::detail::view_iterator<float, 2>;
template class twin::element<float, 2>;
template class twin::scope<float, 2>;
template class twin::host_scope<float, 2>;
template class twin::view<float, 2>;
template class twin::shape<2>;
template class twin::axis<2>;
template class twin::raw<float, 2>;
template class twin::buffer<float, 2>;
template class twin::texture<float, 2>;
template class twin::lu_factors<complex>;
template struct twin::slogdet_result<complex, 1>;
template struct twin::qr_result<complex, 2>;
template struct twin::eigh_result<complex, 2>;
template struct twin::svd_result<complex, 2>;
template struct twin::lstsq_result<complex, 1, 0>;
template class twin::mpi::distributed<float, 2>;
template class twin::mpi::distributed_array<float, 2>;
template class twin::mpi::ghosted_vector<float>;
