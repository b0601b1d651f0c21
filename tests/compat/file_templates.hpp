#pragma once

// The templates of mapped files. These are compiled, and never run.

#include <twin/twin.hpp>

namespace file_templates {

inline void mappings() {
  twin::flush(twin::map_npy<const float, 2>("a.npy"));
  twin::flush(twin::map_npy<bool, 1>("b.npy"));
  twin::flush(twin::create_npy<double, 2>("c.npy", {2, 3}));
}

}  // namespace file_templates
