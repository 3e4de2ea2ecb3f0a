// Asks Linux to back a large host array with 2 MiB pages.
#include <cstddef>
#include <memory>
#include <tenon/parallel/detail/arrays.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace tenon::detail {

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t page = std::size_t{2} << 20;
  if (std::align(page, page, data, bytes) != nullptr)
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace tenon::detail
