#pragma once

// All of the C++ interface but <twin/mpi.hpp>, <twin/handle.hpp> and <twin/interop/>. Besides the
// errors that a comment names, any call that is not noexcept may throw std::bad_alloc, and one that
// leaves its place out throws what `current_place` does.

#include <twin/allocator.hpp>
#include <twin/array.hpp>
#include <twin/atomics.hpp>
#include <twin/buffer.hpp>
#include <twin/call.hpp>
#include <twin/check.hpp>
#include <twin/copy.hpp>
#include <twin/creation.hpp>
#include <twin/elementwise.hpp>
#include <twin/error.hpp>
#include <twin/factorisations.hpp>
#include <twin/fft.hpp>
#include <twin/filters.hpp>
#include <twin/graph.hpp>
#include <twin/indexing.hpp>
#include <twin/io.hpp>
#include <twin/iterative.hpp>
#include <twin/launch.hpp>
#include <twin/launch_reduce.hpp>
#include <twin/launch_with.hpp>
#include <twin/linalg.hpp>
#include <twin/products.hpp>
#include <twin/random.hpp>
#include <twin/raw.hpp>
#include <twin/rearranging.hpp>
#include <twin/reductions.hpp>
#include <twin/report.hpp>
#include <twin/settings.hpp>
#include <twin/sim.hpp>
#include <twin/sorting.hpp>
#include <twin/sparse.hpp>
#include <twin/sparse_io.hpp>
#include <twin/statistics.hpp>
#include <twin/texture.hpp>
#include <twin/tiles.hpp>
#include <twin/views.hpp>
