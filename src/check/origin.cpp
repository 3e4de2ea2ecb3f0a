// Keeps one copy of each View's label where both host and device can read it, for error messages.
#include <algorithm>
#include <mutex>
#include <set>
#include <string_view>
#include <tenon/check/detail/origin.hpp>
#include <utility>
#include <vector>

namespace tenon::detail {
namespace {

class LabelStore {
 public:
  const char* find_or_add(const std::string& label) {
    // So large that a new label in a fill almost never needs an allocation.
    constexpr std::size_t page_bytes = 64 << 10;
    if (const auto known = labels_.find(label); known != labels_.end()) return known->data();
    if (pages_.empty() || used_ + label.size() >= pages_.back().size()) {
      pages_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tenon::labels"),
                          std::max(page_bytes, label.size() + 1));
      used_ = 0;
    }
    char* const copy = pages_.back().data() + used_;
    std::copy_n(label.c_str(), label.size() + 1, copy);
    used_ += label.size() + 1;
    labels_.emplace(copy, label.size());
    return copy;
  }

 private:
  std::vector<Kokkos::View<char*, MemoryForBothSides>> pages_;
  std::size_t used_ = 0;
  std::set<std::string_view> labels_;
};

}  // namespace

const char* lasting_label(const std::string& label) {
  static std::mutex mutex;
  static LabelStore* store = nullptr;
  const std::scoped_lock lock(mutex);
  if (store == nullptr) {
    store = new LabelStore;
    Kokkos::push_finalize_hook([] { delete std::exchange(store, nullptr); });
  }
  return store->find_or_add(label);
}

}  // namespace tenon::detail
