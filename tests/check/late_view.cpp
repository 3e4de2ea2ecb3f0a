// Keeps a View too long, to show that live_views_tool.cpp would notice.
#include <Kokkos_Core.hpp>
#include <cstdlib>

int main(int argc, char** argv) try {
  Kokkos::initialize(argc, argv);
  const Kokkos::View<int*> view("late", 1);
  Kokkos::finalize();
  std::_Exit(0);
} catch (const std::exception&) {
  return 1;
}
