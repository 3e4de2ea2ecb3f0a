// With "fail RANK...", those ranks throw while the others wait for them. Otherwise it runs the
// tests.
#include "world.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return tenon::run_on_ranks(argc, argv, [](const std::vector<std::string>& words) {
    const std::string rank = std::to_string(tenon::test::own_rank());
    if (words.empty() || words[0] != "fail") return RUN_ALL_TESTS();
    if (std::find(words.begin(), words.end(), rank) != words.end())
      throw tenon::Error("planted on rank " + rank);
    MPI_Barrier(PETSC_COMM_WORLD);
    return 0;
  });
}
