// The core in a code that has its own mesh and elements, beside atomics or the floor that memory
// sets. See docs/performance.md.
#include <charconv>
#include <cstdio>

#include "../measurement.hpp"
#include "tables.hpp"

namespace tenon::benchmark {
namespace {

void print_tables(int divisor, const std::string& mebibytes) {
  std::optional<Index> bytes;
  if (!mebibytes.empty()) {
    int count = 0;
    const char* const end = mebibytes.data() + mebibytes.size();
    if (std::from_chars(mebibytes.data(), end, count).ptr != end || count < 1) {
      detail::fail("the workspace is '", mebibytes, "'; give a whole number of MiB, at least 1");
    }
    bytes = Index{count} << 20;
  }
  const double bandwidth = copy_bandwidth((Index{256} << 20) / (Index{divisor} * divisor));
  std::printf("%s, %d threads, a copy of %.0f GB/s; times in ms\n", DefaultExec::name(),
              DefaultExec().concurrency(), bandwidth / 1e9);
  time_batches(divisor, bytes);
  time_worksets(divisor);
  time_blocks(divisor, bandwidth);
  time_vectors(divisor, bandwidth);
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  using namespace tenon::benchmark;
  return run_benchmark(argc, argv, "[WORKSPACE IN MiB]", print_tables);
}
