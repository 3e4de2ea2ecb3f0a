// Fills an mfem::SparseMatrix in place, from MFEM's restriction and element matrices, and compares
// it with MFEM's own assembly. Neither form is symmetric, so a transposed result would show.
#include <iostream>
#include <mfem.hpp>
#include <tenon/core.hpp>

template <class Data, class Layout = Kokkos::LayoutRight>
using Array = Kokkos::View<Data, Layout, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
using Exec = Kokkos::DefaultHostExecutionSpace;

auto make_plan(const mfem::FiniteElementSpace& space, mfem::ElementDofOrdering ordering,
               const mfem::SparseMatrix& A) {
  const Exec exec;
  const auto& map =
      dynamic_cast<const mfem::ElementRestriction&>(*space.GetElementRestriction(ordering));
  const Array<const int**> dofs(map.GatherMap().HostRead(), space.GetNE(),
                                space.GetFE(0)->GetDof());
  const tenon::ElementRestriction restriction(exec, dofs, space.GetNDofs(),
                                              {.out_of_range = tenon::OutOfRange::negate});
  const tenon::CsrGraph graph{Array<const int*>(A.HostReadI(), A.Height() + 1),
                              Array<const int*>(A.HostReadJ(), A.NumNonZeroElems())};
  return tenon::AssemblyPlan(exec, restriction, graph);
}

Array<double*> values_of(mfem::SparseMatrix& A) {
  return Array<double*>(A.HostWriteData(), A.NumNonZeroElems());
}

/// MFEM's own assembly. Zeros stay in the graph.
mfem::SparseMatrix assembled(mfem::BilinearForm& form) {
  form.Update();
  form.Assemble(0);
  form.Finalize(0);
  return form.SpMat();
}

bool agree(const char* name, const mfem::SparseMatrix& A, mfem::SparseMatrix expected) {
  Exec().fence();
  const double size = expected.MaxNorm();
  expected.Add(-1, A);
  std::cout << name << ": " << A.NumNonZeroElems() << " entries of up to " << size
            << " differ by at most " << expected.MaxNorm() << '\n';
  return expected.CheckFinite() == 0 && expected.MaxNorm() < 1e-13 * size;
}

/// From AssembleEA, which runs on MFEM's device and stores each matrix row by row.
bool convection(mfem::Mesh& mesh) {
  const mfem::H1_FECollection elements(2, 3);
  mfem::FiniteElementSpace space(&mesh, &elements);
  mfem::Vector velocity({1.0, 2.0, 3.0});
  double speed = 1;
  mfem::VectorFunctionCoefficient flow(
      3, [&](const mfem::Vector& x, mfem::Vector& v) { v.Set(speed + x[0], velocity); });
  mfem::BilinearForm form(&space);
  form.AddDomainIntegrator(new mfem::ConvectionIntegrator(flow));
  mfem::SparseMatrix A = assembled(form);
  const auto plan = make_plan(space, mfem::ElementDofOrdering::LEXICOGRAPHIC, A);

  const int size = space.GetFE(0)->GetDof();
  mfem::Vector data(space.GetNE() * size * size);
  bool good = true;
  for (const double next : {2.0, 5.0}) {
    speed = next;
    mfem::ConvectionIntegrator(flow).AssembleEA(space, data, false);
    const Array<const double***> K(data.HostRead(), space.GetNE(), size, size);
    plan.fill(Exec(), K, values_of(A));
    good = agree("convection", A, assembled(form)) && good;
  }
  return good;
}

/// From a DenseTensor, which stores each matrix column by column. These dofs have signs.
bool maxwell(mfem::Mesh& mesh) {
  const mfem::ND_FECollection elements(2, 3);
  mfem::FiniteElementSpace space(&mesh, &elements);
  double twist = 0;
  mfem::MatrixFunctionCoefficient medium(3, [&](const mfem::Vector& x, mfem::DenseMatrix& m) {
    m.Diag(1 + x[0], 3);
    m(0, 1) = twist;
  });
  mfem::BilinearForm form(&space);
  form.AddDomainIntegrator(new mfem::CurlCurlIntegrator);
  form.AddDomainIntegrator(new mfem::VectorFEMassIntegrator(medium));
  mfem::SparseMatrix A = assembled(form);
  const auto plan = make_plan(space, mfem::ElementDofOrdering::NATIVE, A);

  const std::size_t size = space.GetFE(0)->GetDof();
  const Kokkos::LayoutStride by_columns(space.GetNE(), size * size, size, 1, size, size);
  bool good = true;
  for (const double next : {1.0, 3.0}) {
    twist = next;
    const Array<const double***, Kokkos::LayoutStride> K(form.GetElementMatrices().HostRead(),
                                                         by_columns);
    plan.fill(Exec(), K, values_of(A));
    Exec().fence();
    form.FreeElementMatrices();
    good = agree("Maxwell", A, assembled(form)) && good;
  }
  return good;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  auto mesh = mfem::Mesh::MakeCartesian3D(4, 3, 2, mfem::Element::HEXAHEDRON);
  return convection(mesh) && maxwell(mesh) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
