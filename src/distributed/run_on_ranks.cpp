// Shares a node's cores among its ranks, and ends all ranks with one message if any of them throws.
#include <sched.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <optional>
#include <tenon/compat/kokkos.hpp>
#include <tenon/distributed/run_on_ranks.hpp>
#include <thread>

#include "messages.hpp"
#include "petsc_calls.hpp"

namespace tenon {
namespace detail {
namespace {

/// This rank's share of its node's cores, and no more than it is bound to.
int share_of_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int neighbours = ranks_in(node).size;
  MPI_Comm_free(&node);
  cpu_set_t bound;
  CPU_ZERO(&bound);
  sched_getaffinity(0, sizeof bound, &bound);
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(CPU_COUNT(&bound), cores / neighbours));
}

std::vector<std::string> with_threads(std::vector<std::string> words) {
  const int share = share_of_cores();
  const bool is_given =
      std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr ||
      std::any_of(words.begin(), words.end(), [](const std::string& word) {
        return word.starts_with("--kokkos-") && word.find("threads") != std::string::npos;
      });
  if (!is_given) words.push_back(concatenate("--kokkos-num-threads=", share));
  for (std::string& word : words) word = kokkos_flag(word);
  return words;
}

/// Brings the ranks to a common end, with one message if any has failed.
///
/// A rank that fails cannot know whether the others will get here, or wait for it elsewhere. So it
/// claims the word, unless another has, and gives them a moment. If they do not come, the lowest
/// claimant speaks and aborts.
class Ending {
 public:
  Ending() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    ranks_ = ranks_in(comm_);
  }

  /// Returns whether any rank has failed, and the highest status.
  std::pair<bool, int> meet(const std::optional<std::string>& message, int status) {
    const bool claims = message && !has_claim_below(ranks_.size);
    std::vector<MPI_Request> notices;
    for (int rank = 0; claims && rank < ranks_.size; ++rank)
      MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, comm_, &notices.emplace_back());
    if (!wait_for_all(claims)) {
      std::cerr << *message;
      MPI_Abort(MPI_COMM_WORLD, status);
    }
    const std::vector<int> claimants = ranks_.gather(std::vector(claims ? 1 : 0, ranks_.rank));
    for (const int rank : claimants)
      MPI_Recv(nullptr, 0, MPI_BYTE, rank, 0, comm_, MPI_STATUS_IGNORE);
    MPI_Waitall(static_cast<int>(notices.size()), notices.data(), MPI_STATUSES_IGNORE);
    if (claims && claimants.front() == ranks_.rank) std::cerr << *message;
    const std::vector<int> statuses = ranks_.gather(std::vector{status});
    MPI_Comm_free(&comm_);
    return {!claimants.empty(), *std::max_element(statuses.begin(), statuses.end())};
  }

 private:
  bool has_claim_below(int end) const {
    int found = 0;
    // A probe may only start the transfer that the next one sees.
    for (int k = 0; k < 2 * end && found == 0; ++k)
      MPI_Iprobe(k % end, 0, comm_, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

  /// False if this rank is to speak alone.
  bool wait_for_all(bool claims) const {
    constexpr std::chrono::seconds patience(2);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm_, &barrier);
    for (int done = 0; done == 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE)) {
      if (claims && std::chrono::steady_clock::now() > deadline && !has_claim_below(ranks_.rank))
        return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  Ranks ranks_;
};

}  // namespace
}  // namespace detail

int run_on_ranks(int argc, char** argv,
                 const std::function<int(const std::vector<std::string>&)>& body) {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  detail::Ending ending;
  std::vector<std::string> words = detail::with_threads({argv, argv + argc});
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  char** left = pointers.data();

  const std::string name = std::filesystem::path(words.front()).filename();
  std::optional<Kokkos::ScopeGuard> kokkos;
  std::optional<std::string> message;
  int status = 1;
  try {
    kokkos.emplace(count, left);
    detail::call(PetscInitialize(&count, &left, nullptr, nullptr));
    detail::call(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    status = body({left + 1, left + count});
  } catch (const std::bad_alloc&) {
    message = name + ": out of memory\n";
  } catch (const std::exception& error) {
    message = name + ": " + error.what() + '\n';
  }
  const auto [has_failed, highest] = ending.meet(message, status);
  if (!has_failed) (void)PetscFinalize();
  kokkos.reset();
  MPI_Finalize();
  return highest;
}

}  // namespace tenon
