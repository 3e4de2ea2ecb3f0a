// A plan's worksets, and the rule that they come in ascending order.
#pragma once

#include <tenon/restriction/detail/element_data.hpp>
#include <tenon/sparse/detail/split_into_batches.hpp>

namespace tenon::detail {

/// "elements [10, 20)", with the block where there are several.
std::string workset_name(const Workset& workset, std::size_t blocks);

/// Throws unless `next` starts at or after the end of `last`.
void require_ascending(const char* caller, const Workset& last, const Workset& next,
                       std::size_t blocks);

/// Throws unless the worksets lie within their blocks, and ascend.
void check_worksets(const std::vector<Workset>& worksets, const std::vector<BlockShape>& blocks);

/// The place of `wanted` among the worksets, which have passed that check. Throws if it has none.
std::size_t find_workset(const char* caller, const std::vector<Workset>& worksets,
                         const Workset& wanted, std::size_t blocks);

template <class MemorySpace>
struct WorksetsData {
  PlanData<MemorySpace> plan;
  std::vector<Workset> worksets;
  /// The tasks of each.
  std::vector<Batch<MemorySpace>> batches = {};
  /// The most elements in one.
  int longest = 0;
};

/// How far one sum has come.
template <class MemorySpace>
class WorksetCursor {
 public:
  explicit WorksetCursor(std::shared_ptr<const WorksetsData<MemorySpace>> data)
      : data_(std::move(data)) {}

  /// A copy could add a workset a second time.
  WorksetCursor(const WorksetCursor&) = delete;
  WorksetCursor& operator=(const WorksetCursor&) = delete;
  WorksetCursor(WorksetCursor&&) noexcept = default;
  WorksetCursor& operator=(WorksetCursor&&) noexcept = default;
  ~WorksetCursor() = default;

  const PlanData<MemorySpace>& plan() const { return data_->plan; }

  /// The tasks of `workset`. Throws unless it may come next.
  const Batch<MemorySpace>& find(const Workset& workset) const {
    if (!data_) fail(caller, ": this sum has been moved to another, which takes its worksets");
    const std::size_t place = find_workset(caller, data_->worksets, workset, blocks());
    require_ascending(caller, last_, workset, blocks());
    return data_->batches[place];
  }

  /// Throws unless `source` can be the workset's vectors, at rank 2, or its matrices, at rank 3.
  template <class Exec, class Scalar, int Rank, class Source>
  void check(const Workset& workset, const Source& source) const {
    WantedData<Rank> wanted{
        {workset.count, plan().rows.local_dofs(workset.block).size()}, "this workset", true};
    if constexpr (Rank == 3) wanted.extents[2] = plan().columns.local_dofs(workset.block).size();
    check_source<Exec, Scalar>(caller, source, wanted);
    if constexpr (IsArray<Source>) {
      const int elements = plan().rows.blocks[workset.block].elements;
      if (workset.first > 0 && elements != data_->longest &&
          static_cast<Index>(source.extent(0)) == elements) {
        fail(caller, ": '", source.label(), "' has all ", elements,
             " elements of the block, but its "
             "first must be the first of ",
             workset_name(workset, blocks()), "; pass a subview");
      }
    }
  }

  void pass(const Workset& workset) { last_ = workset; }

 private:
  static constexpr const char* caller = "WorksetSum::add";

  std::size_t blocks() const { return plan().rows.blocks.size(); }

  std::shared_ptr<const WorksetsData<MemorySpace>> data_;
  Workset last_;
};

}  // namespace tenon::detail
