// From element matrices to a sparse matrix.
#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/compat/kokkos_kernels.hpp>
#include <tenon/restriction/element_columns.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/update.hpp>
#include <tenon/sparse/csr_graph.hpp>
#include <tenon/sparse/detail/build_plan.hpp>
#include <tenon/sparse/detail/fill_class.hpp>
#include <tenon/sparse/detail/plan_for_graph.hpp>

namespace tenon {

/// (element, row, column), in the layout that a fill reads fastest on every back end.
template <class Scalar = double, class MemorySpace = DefaultMemory>
using ElementMatrices = Kokkos::View<Scalar***, Kokkos::LayoutRight, MemorySpace>;

/// A CSR graph, and where in it each element-matrix entry goes. Build it once for a mesh, then fill
/// as often as the values change. Copies share their arrays.
template <class Offset = int, class MemorySpace = DefaultMemory>
class AssemblyPlan {
  static_assert(std::is_integral_v<Offset> && sizeof(Offset) >= sizeof(int),
                "Tenon: a plan's offset type is a 32- or 64-bit integer.");

  using Device = Kokkos::Device<typename MemorySpace::execution_space, MemorySpace>;

 public:
  template <class Scalar = double>
  using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Device, void, Offset>;
  using Graph = typename Matrix<>::staticcrsgraph_type;

  /// Makes a sorted graph. Throws an Error if `Offset` cannot count the nonzeros.
  template <class Exec>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
               MatrixFormat format = MatrixFormat::csr)
      : AssemblyPlan(exec, restriction, restriction, format) {}

  /// The same, with rows and columns numbered apart. Both describe the same elements.
  template <class Exec>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& rows,
               const ElementRestriction<MemorySpace>& columns,
               MatrixFormat format = MatrixFormat::csr)
      : AssemblyPlan(detail::build_plan<Offset>(exec, machine(exec), detail::data_of(rows),
                                                detail::data_of(columns), format)) {}

  /// For a graph that the caller owns, which must stay as it is while the plan is used. An entry
  /// that it lacks throws an Error that names the element, the row and the column.
  template <class Exec, IsCsrGraph Given>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& restriction,
               const Given& graph, MatrixFormat format = MatrixFormat::csr)
      : AssemblyPlan(exec, restriction, restriction, graph, format) {}

  template <class Exec, IsCsrGraph Given>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& rows,
               const ElementRestriction<MemorySpace>& columns, const Given& graph,
               MatrixFormat format = MatrixFormat::csr)
      : AssemblyPlan(detail::plan_for_graph(exec, machine(exec), detail::data_of(rows),
                                            detail::as_columns(exec, detail::data_of(columns)),
                                            given(graph), format)) {}

  template <class Exec, IsCsrGraph Given>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& rows,
               const ElementColumns<MemorySpace>& columns, const Given& graph,
               MatrixFormat format = MatrixFormat::csr)
      : AssemblyPlan(detail::plan_for_graph(exec, machine(exec), detail::data_of(rows),
                                            detail::data_of(columns), given(graph), format)) {}

  /// @private
  explicit AssemblyPlan(detail::PlanData<MemorySpace> data) : data_(std::move(data)) {}

  /// These count dofs and values, in block CSR too.
  int num_rows() const { return data_.rows.dofs.size(); }
  std::int64_t num_columns() const { return data_.num_columns; }
  std::int64_t nnz() const { return data_.nonzeros; }

  /// The graph that the plan made, which it shares. In block CSR it joins nodes.
  Graph graph() const {
    if (!data_.own_entries) {
      detail::fail("AssemblyPlan: this plan is for your own graph; fill your own matrix");
    }
    using Offsets = detail::Array<const Offset*, MemorySpace>;
    return Graph(*data_.own_entries, *static_cast<const Offsets*>(data_.row_map_owner.get()));
  }

  /// A matrix of zeros that shares the graph that the plan made. `label` names its values.
  template <class Scalar = double, class Exec>
  Matrix<Scalar> make_matrix(const Exec& exec,
                             const std::string& label = "tenon::matrix::values") const {
    const Graph own = graph();
    if (data_.block_size() > 1) {
      detail::fail("AssemblyPlan::make_matrix: this plan is for block CSR; call make_block_matrix");
    }
    const typename Matrix<Scalar>::values_type values(Kokkos::view_alloc(exec, label),
                                                      own.entries.size());
    return Matrix<Scalar>("tenon::matrix", num_rows(), static_cast<int>(num_columns()),
                          static_cast<Offset>(nnz()), values, own.row_map, own.entries);
  }

#ifdef TENON_HAS_BSR_MATRIX
  template <class Scalar = double>
  using BlockMatrix = KokkosSparse::Experimental::BsrMatrix<Scalar, int, Device, void, Offset>;

  /// The same as a BsrMatrix, for a plan in MatrixFormat::block_csr.
  template <class Scalar = double, class Exec>
  BlockMatrix<Scalar> make_block_matrix(const Exec& exec,
                                        const std::string& label = "tenon::matrix::values") const {
    const Graph own = graph();
    if (data_.format != MatrixFormat::block_csr) {
      detail::fail("AssemblyPlan::make_block_matrix: make the plan with MatrixFormat::block_csr");
    }
    const typename BlockMatrix<Scalar>::values_type values(Kokkos::view_alloc(exec, label),
                                                           static_cast<std::size_t>(nnz()));
    const int size = data_.block_size();
    return BlockMatrix<Scalar>(
        "tenon::matrix", num_rows() / size, static_cast<int>(num_columns() / size),
        static_cast<Offset>(own.entries.size()), values, own.row_map, own.entries, size);
  }
#endif

  /// Sums element matrices into `matrix`, each entry in element order. The call allocates nothing
  /// and does not wait.
  ///
  /// `element_matrices` is a View or a DynRankView of (element, row, column) in any layout, or a
  /// functor that returns that entry. With several blocks it is a std::array, std::vector or
  /// std::tuple of one for each. `matrix` is a CrsMatrix or a BsrMatrix on the plan's graph, or a
  /// View of its values.
  template <class Exec, class Sources, class SparseMatrix>
  void fill(const Exec& exec, const Sources& element_matrices, const SparseMatrix& matrix,
            Update update = Update::overwrite) const {
    constexpr const char* caller = "AssemblyPlan::fill";
    const detail::ProfilingRegion region("tenon::AssemblyPlan::fill");
    const auto values = detail::checked_values(exec, caller, data_, matrix);
    using Value = std::remove_pointer_t<decltype(values.data())>;
    detail::check_sources<Exec, Value>(caller, element_matrices, data_.rows, data_.columns);
    if (update == Update::overwrite) detail::zero_idle_rows(exec, data_, values);
    auto rows = data_.classes.begin();
    detail::for_each_source(element_matrices, [&](int block, const auto& source) {
      for (; rows != data_.classes.end() && rows->block == block; ++rows)
        detail::fill_class_from(exec, data_, *rows, source, values, update);
    });
  }

 private:
  friend detail::Access;
  template <class Exec>
  static detail::Machine machine(const Exec& exec) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the plan's memory space.");
    return detail::Machine::of(exec);
  }

  template <class Given>
  static detail::GivenGraph<MemorySpace> given(const Given& graph) {
    static_assert(std::is_same_v<detail::OffsetOf<Given>, Offset>,
                  "Tenon: a plan's offset type is that of the graph's row_map.");
    return detail::GivenGraph<MemorySpace>(graph);
  }

  detail::PlanData<MemorySpace> data_;
};

template <class Exec, class MemorySpace, IsCsrGraph Given>
AssemblyPlan(const Exec&, const ElementRestriction<MemorySpace>&, const Given&,
             MatrixFormat = MatrixFormat::csr)
    -> AssemblyPlan<detail::OffsetOf<Given>, MemorySpace>;
template <class Exec, class MemorySpace, IsCsrGraph Given>
AssemblyPlan(const Exec&, const ElementRestriction<MemorySpace>&,
             const ElementRestriction<MemorySpace>&, const Given&, MatrixFormat = MatrixFormat::csr)
    -> AssemblyPlan<detail::OffsetOf<Given>, MemorySpace>;
template <class Exec, class MemorySpace, IsCsrGraph Given>
AssemblyPlan(const Exec&, const ElementRestriction<MemorySpace>&,
             const ElementColumns<MemorySpace>&, const Given&, MatrixFormat = MatrixFormat::csr)
    -> AssemblyPlan<detail::OffsetOf<Given>, MemorySpace>;

}  // namespace tenon
