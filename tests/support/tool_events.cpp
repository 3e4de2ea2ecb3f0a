// Installs Kokkos' profiling callbacks for the length of one call, and collects what they see.
#include "tool_events.hpp"

#include <Kokkos_Core.hpp>
#include <mutex>

namespace tenon::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Space = Kokkos::Tools::SpaceHandle;

ToolEvents& events() {
  static ToolEvents all;
  return all;
}

void on_kernel(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  events().kernels.emplace_back(label);
  events().instances.push_back(instance);
}

void on_fence(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  const std::string name = label;
  if (name.starts_with("Kokkos::Tools::") || name.find("Debug Only") != std::string::npos) return;
  events().fences.push_back(name);
}

void on_allocation(Space /*space*/, const char* label, const void* /*data*/, std::uint64_t bytes) {
  if (bytes == 0) return;  // Kokkos announces 0 bytes of level-1 scratch at each CUDA team launch.
  // Under OpenMP each thread allocates its own scratch, and all do so at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  events().allocations.emplace_back(label);
}

void on_copy(Space /*to*/, const char* /*label*/, const void* /*data*/, Space /*from*/,
             const char* /*label*/, const void* /*data*/, std::uint64_t bytes) {
  events().copies.push_back(bytes);
}

class Listening {
 public:
  Listening() {
    tools::set_begin_parallel_for_callback(on_kernel);
    tools::set_begin_parallel_reduce_callback(on_kernel);
    tools::set_begin_parallel_scan_callback(on_kernel);
    tools::set_begin_fence_callback(on_fence);
    tools::set_allocate_data_callback(on_allocation);
    tools::set_begin_deep_copy_callback(on_copy);
  }
  ~Listening() { tools::set_callbacks(before_); }

 private:
  tools::EventSet before_ = tools::get_callbacks();
};

}  // namespace

ToolEvents record_events(const std::function<void()>& work) {
  events() = {};
  const Listening listening;
  work();
  return events();
}

}  // namespace tenon::test
