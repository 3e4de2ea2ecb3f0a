// The MPI calls of set-up: an all-gather, a sparse all-to-all exchange and a prefix sum.
#include "messages.hpp"

#include <limits>
#include <numeric>

namespace tenon::detail {
namespace {

int message_size(std::size_t size) {
  constexpr std::size_t most = std::numeric_limits<int>::max();
  if (size > most)
    fail("a message between ranks has ", size, " entries, and at most ", most, " fit");
  return static_cast<int>(size);
}

}  // namespace

Ranks ranks_in(MPI_Comm comm) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) fail("MPI has not been started; use run_on_ranks, or call PetscInitialize");
  Ranks ranks;
  MPI_Comm_rank(comm, &ranks.rank);
  MPI_Comm_size(comm, &ranks.size);
  ranks.all_gather = [comm, size = ranks.size](const std::string& own) {
    const int length = message_size(own.size());
    std::vector<int> lengths(size);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm);
    std::string bytes(message_size(std::reduce(lengths.begin(), lengths.end(), std::size_t{0})), 0);
    std::vector<int> starts(size);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    MPI_Allgatherv(own.data(), length, MPI_BYTE, bytes.data(), lengths.data(), starts.data(),
                   MPI_BYTE, comm);
    std::vector<std::string> all(size);
    for (int rank = 0; rank < size; ++rank) all[rank] = bytes.substr(starts[rank], lengths[rank]);
    return all;
  };
  return ranks;
}

Messages deliver(MPI_Comm comm, const Messages& outgoing) {
  const int size = ranks_in(comm).size;
  std::vector<int> sent(size);
  std::vector<int> received(size);
  for (const auto& [rank, words] : outgoing) sent[rank] = message_size(words.size());
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, comm);

  MPI_Comm own = MPI_COMM_NULL;  // The caller's messages cannot be taken for these.
  MPI_Comm_dup(comm, &own);
  Messages incoming;
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < size; ++rank) {
    if (received[rank] > 0) {
      incoming[rank].resize(received[rank]);
      MPI_Irecv(incoming[rank].data(), received[rank], MPI_INT64_T, rank, 0, own,
                &requests.emplace_back());
    }
    if (sent[rank] > 0) {
      MPI_Isend(outgoing.at(rank).data(), sent[rank], MPI_INT64_T, rank, 0, own,
                &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  MPI_Comm_free(&own);
  return incoming;
}

std::int64_t count_before(MPI_Comm comm, std::int64_t count) {
  std::int64_t through = 0;
  MPI_Scan(&count, &through, 1, MPI_INT64_T, MPI_SUM, comm);
  return through - count;
}

}  // namespace tenon::detail
