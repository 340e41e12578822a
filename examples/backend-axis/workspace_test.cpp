#include "workspace.h"

#include <cstdio>
#include <initializer_list>

int main() {
  for (std::size_t elements : {64, 1024, 49}) {
    std::size_t offset = lay_out(elements).output_offset;
    if (offset % required_alignment != 0) {
      std::printf("FAILED: the output buffer at offset %zu is not aligned to %zu bytes\n", offset, required_alignment);
      return 1;
    }
  }
  std::puts("all buffers are aligned");
}
