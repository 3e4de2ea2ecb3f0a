// A Kokkos Tools library that lists the allocations still alive when Kokkos is finalized.
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>

// nvcc would drop the functions that take it, if it were local to this file.
struct SpaceHandle {
  char name[64];
};

namespace {

std::map<const void*, std::string>& alive() {
  // Never destroyed: a static View may be freed after this library's own statics.
  static auto* const labels = new std::map<const void*, std::string>;
  return *labels;
}

}  // namespace

extern "C" {

void kokkosp_allocate_data(SpaceHandle /*space*/, const char* label, const void* data,
                           std::uint64_t /*bytes*/) {
  // Kokkos frees its own memory after it has finalized its tools.
  const std::string name = label;
  if (!name.starts_with("Kokkos::") && name != "[unlabeled]") alive()[data] = name;
}

void kokkosp_deallocate_data(SpaceHandle /*space*/, const char* /*label*/, const void* data,
                             std::uint64_t /*bytes*/) {
  alive().erase(data);
}

void kokkosp_finalize_library() {
  std::fprintf(stderr, "alive at finalize: [");
  for (const auto& allocation : alive()) std::fprintf(stderr, "%s", allocation.second.c_str());
  std::fprintf(stderr, "]\n");
}
}
