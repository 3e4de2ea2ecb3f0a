// The processes that share a problem. They meet through one function, so this needs no MPI.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <tenon/check/error.hpp>
#include <vector>

namespace tenon {

/// The MPI ranks that share a mesh, or one process alone. All ranks make each call together.
struct Ranks {
  int rank = 0;
  int size = 1;
  /// @private Every rank's bytes, in the order of the ranks.
  std::function<std::vector<std::string>(const std::string&)> all_gather =
      [](const std::string& own) { return std::vector{own}; };

  /// The first rank's bytes.
  std::string broadcast(const std::string& own) const { return all_gather(own).front(); }

  /// The entries of all ranks, one rank after another.
  template <class T>
  std::vector<T> gather(const std::vector<T>& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::string bytes;
    for (const std::string& theirs :
         all_gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)}))
      bytes += theirs;
    std::vector<T> all(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
  }

  /// Entry by entry, and in the order of the ranks, so that all get the same bits.
  template <class T>
  std::vector<T> sums(const std::vector<T>& own) const {
    std::vector<T> all = gather(own);
    for (std::size_t k = own.size(); k < all.size(); ++k) all[k % own.size()] += all[k];
    all.resize(own.size());
    return all;
  }

  template <class T>
  T sum(T own) const {
    return sums(std::vector{own}).front();
  }

  template <class T>
  T greatest(T own) const {
    const std::vector<T> all = gather(std::vector{own});
    return *std::max_element(all.begin(), all.end());
  }

  /// @private Runs a step that does not communicate. If it throws on any rank, all throw a `Thrown`
  /// with the lowest one's message.
  template <class Thrown = Error, class Step>
  void together(const Step& step) const {
    if (size == 1) return step();
    std::string own;
    try {
      step();
    } catch (const std::bad_alloc&) {
      own = "out of memory";
    } catch (const std::exception& error) {
      own = error.what();
    }
    for (const std::string& message : all_gather(own)) {
      if (!message.empty()) throw Thrown(message);
    }
  }
};

}  // namespace tenon
