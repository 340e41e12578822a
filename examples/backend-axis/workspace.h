// Lays out two buffers in one allocation.
#pragma once

#include <cstddef>

#ifdef BACKEND_OpenCL
// A sub-buffer must start at a multiple of the device's base address alignment.
constexpr std::size_t required_alignment = 256;
#else
// A pointer into an allocation need only suit its element.
constexpr std::size_t required_alignment = alignof(float);
#endif

struct Workspace {
  std::size_t input_offset, output_offset, size;
};

// The fault: output_offset should be rounded up to required_alignment.
inline Workspace lay_out(std::size_t elements) {
  std::size_t bytes = elements * sizeof(float);
  return {0, bytes, 2 * bytes};
}
