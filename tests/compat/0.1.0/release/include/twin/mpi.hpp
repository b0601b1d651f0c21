#pragma once
#include <twin/mpi/distributed_array.hpp>
#include <twin/mpi/ghosted_vector.hpp>
#include <twin/mpi/io.hpp>
#include <twin/mpi/ranks.hpp>
#include <twin/mpi/reductions.hpp>
#include <twin/twin.hpp>
