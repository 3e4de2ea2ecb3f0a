// The Jacobian and the residual of -div((1 + u²) grad u) = 0, by Sacado, in worksets, into Tpetra's
// FECrsMatrix and FEMultiVector. Each rank holds only its own elements, and Tpetra adds the rows
// that ranks share. The results are compared with those of Tpetra's own sumInto calls.
#include <Sacado.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_FECrsMatrix.hpp>
#include <Tpetra_FEMultiVector.hpp>
#include <iostream>
#include <set>
#include <tenon/core.hpp>

#include "grid.hpp"

using Map = Tpetra::Map<>;
using Graph = Tpetra::FECrsGraph<>;
using Matrix = Tpetra::FECrsMatrix<>;
using Vector = Tpetra::FEMultiVector<>;
using Id = Map::global_ordinal_type;
using Fad = Sacado::Fad::SFad<double, 4>;
using Elements = std::vector<grid::Element>;

constexpr int workset_size = 150;

/// By (element of the workset, local dof): the residual, with its derivatives by the element's
/// dofs.
using Residuals = std::vector<std::array<Fad, 4>>;

/// Each side of a square conducts with the coefficient at the square's centre.
void evaluate(const Elements& elements, const tenon::Workset& workset, int step,
              Residuals& residuals) {
  for (int e = 0; e < workset.count; ++e) {
    std::array<Fad, 4> u;
    for (int i = 0; i < 4; ++i) u[i] = Fad(4, i, std::sin(step * elements[workset.first + e][i]));
    const Fad centre = (u[0] + u[1] + u[2] + u[3]) / 4;
    for (int i = 0; i < 4; ++i)
      residuals[e][i] = (1 + centre * centre) * (u[i] - (u[(i + 1) % 4] + u[(i + 3) % 4]) / 2);
  }
}

/// One rank's part of the problem.
struct Part {
  Elements elements;
  Teuchos::RCP<Graph> graph;
  Teuchos::RCP<const Map> owned;
  Teuchos::RCP<const Tpetra::Import<>> importer;

  Part() : owned(Teuchos::rcp(new Map(grid::num_dofs, 0, Tpetra::getDefaultComm()))) {
    // A rank takes the elements whose first dof it owns. Its own dofs come before the shared ones.
    elements = grid::elements_at(owned->getMinGlobalIndex(), owned->getMaxGlobalIndex() + 1);
    std::erase_if(elements, [&](const auto& dofs) { return !owned->isNodeGlobalElement(dofs[0]); });
    std::set<Id> dofs;
    for (const auto& element : elements) dofs.insert(element.begin(), element.end());
    const auto own = owned->getNodeElementList();
    dofs.insert(own.begin(), own.end());
    const std::vector<Id> ids(dofs.begin(), dofs.end());
    const auto with_shared = Teuchos::rcp(new Map(
        Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), ids, 0, owned->getComm()));
    importer = Teuchos::rcp(new Tpetra::Import<>(owned, with_shared));
    graph = Teuchos::rcp(new Graph(owned, with_shared, 16, importer));
    graph->beginAssembly();
    for (const auto& element : elements) {
      const std::vector<Id> columns(element.begin(), element.end());
      for (const Id row : columns) graph->insertGlobalIndices(row, 4, columns.data());
    }
    graph->endAssembly();
  }

  /// The elements' dofs in the local numbers of `map`.
  Kokkos::View<int**> local_ids(const Map& map) const {
    Kokkos::View<int**> ids("local ids", elements.size(), 4);
    for (std::size_t k = 0; k < ids.size(); ++k)
      ids(k / 4, k % 4) = map.getLocalElement(elements[k / 4][k % 4]);
    return ids;
  }
};

/// While it is open for assembly, an FECrsMatrix has the shared rows too.
tenon::Worksets<> plan_worksets(const Part& part, Matrix& A) {
  const Matrix::execution_space exec;
  A.beginAssembly();
  const tenon::ElementRestriction rows(exec, part.local_ids(*A.getRowMap()), A.getNodeNumRows());
  const tenon::ElementColumns columns(exec, part.local_ids(*A.getColMap()), A.getNodeNumCols());
  const tenon::AssemblyPlan plan(exec, rows, columns, A.getLocalMatrixDevice().graph);
  A.endAssembly();
  return {exec, plan, workset_size};
}

void assemble_with_tenon(const Part& part, const tenon::Worksets<>& worksets, int step, Matrix& A,
                         Vector& r) {
  const Matrix::execution_space exec;
  Residuals fad(workset_size);
  A.beginAssembly();
  r.beginAssembly();
  auto sum = worksets.start(exec, A.getLocalMatrixDevice(),
                            r.getLocalViewDevice(Tpetra::Access::OverwriteAll));
  const auto derivative = [&](int e, int i, int j) { return fad[e][i].dx(j); };
  const auto value = [&](int e, int i) { return fad[e][i].val(); };
  for (const tenon::Workset& workset : worksets) {
    evaluate(part.elements, workset, step, fad);
    sum.add(workset, derivative, value);
  }
  A.endAssembly();
  r.endAssembly();
}

void assemble_with_tpetra(const Part& part, int step, Matrix& A, Vector& r) {
  Residuals fad(part.elements.size());
  evaluate(part.elements, {0, static_cast<int>(fad.size())}, step, fad);
  A.beginAssembly();
  r.beginAssembly();
  A.setAllToScalar(0);
  r.putScalar(0);
  for (std::size_t e = 0; e < fad.size(); ++e) {
    const std::vector<Id> ids(part.elements[e].begin(), part.elements[e].end());
    for (int i = 0; i < 4; ++i) {
      A.sumIntoGlobalValues(ids[i], 4, fad[e][i].dx(), ids.data());
      r.sumIntoGlobalValue(ids[i], 0, fad[e][i].val());
    }
  }
  A.endAssembly();
  r.endAssembly();
}

template <class View>
bool same_bits(const View& ours, const View& theirs) {
  auto* const end = ours.data() + ours.size();
  return std::any_of(ours.data(), end, [](double value) { return value != 0; }) &&
         std::equal(ours.data(), end, theirs.data(), theirs.data() + theirs.size());
}

bool run() {
  const Part part;
  Matrix A(part.graph);
  Matrix expected_A(part.graph);
  Vector r(part.owned, part.importer, 1);
  Vector expected_r(part.owned, part.importer, 1);
  const auto worksets = plan_worksets(part, A);
  bool same = true;
  for (const int step : {1, 2}) {
    assemble_with_tenon(part, worksets, step, A, r);
    assemble_with_tpetra(part, step, expected_A, expected_r);
    same = same &&
           same_bits(A.getLocalMatrixHost().values, expected_A.getLocalMatrixHost().values) &&
           same_bits(r.getLocalViewHost(Tpetra::Access::ReadOnly),
                     expected_r.getLocalViewHost(Tpetra::Access::ReadOnly));
    std::cout << "step " << step << ": " << A.getNodeNumRows() << " rows from " << worksets.size()
              << " worksets " << (same ? "agree\n" : "differ\n");
  }
  return same;
}

int main(int argc, char** argv) try {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
