#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <twin/array.hpp>

namespace heat {

inline std::string big_endian(std::uint64_t value) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

inline std::string png_chunk(const std::string& kind, const std::string& data) {
  const std::string body = kind + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// Saves a PNG that goes from black at zero through red and yellow to white at `hottest`.
inline void draw(const std::string& path, const twin::matrix<float>& slice, float hottest) {
  const auto values = slice.read(twin::host);
  std::string rows;
  for (twin::index i = 0; i < slice.extent(0); ++i) {
    rows += '\0';  // No filter.
    for (twin::index j = 0; j < slice.extent(1); ++j) {
      const float level = hottest > 0 ? 3 * values(i, j) / hottest : 0;
      for (const float start : {0.0F, 1.0F, 2.0F}) {
        rows += static_cast<char>(static_cast<int>(255 * std::clamp(level - start, 0.0F, 1.0F)));
      }
    }
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  const int status = compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                              reinterpret_cast<const Bytef*>(rows.data()), rows.size());
  if (status != Z_OK) throw std::runtime_error("there is no memory to compress " + path);
  packed.resize(size);

  const std::string eight_bit_colour("\x08\x02\0\0\0", 5);
  std::ofstream file(path, std::ios::binary);
  file << "\x89PNG\r\n\x1a\n"
       << png_chunk("IHDR",
                    big_endian(slice.extent(1)) + big_endian(slice.extent(0)) + eight_bit_colour)
       << png_chunk("IDAT", packed) << png_chunk("IEND", "") << std::flush;
  if (!file) throw std::runtime_error("cannot write " + path);
}

}  // namespace heat
