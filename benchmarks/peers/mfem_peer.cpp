// Times MFEM on one case of assembly_benchmark, on one core, and prints its figures alike.
// scripts/interop builds it, since conda-forge's MFEM brings its own C++ library.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <mfem.hpp>
#include <random>
#include <stdexcept>

namespace {

constexpr double mu = 1 / 2.6;
constexpr double lambda = 1.5 * mu;

/// The median of 3 runs, after one that is not counted.
template <class Work>
double milliseconds(const Work& work) {
  std::array<double, 4> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> span = std::chrono::steady_clock::now() - start;
    time = span.count();
  }
  std::sort(times.begin() + 1, times.end());
  return times[2];
}

/// The sides stay where they are, so the volume is 1.
mfem::Mesh perturbed_box(mfem::Element::Type type, int n) {
  auto mesh = mfem::Mesh::MakeCartesian3D(n, n, n, type);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> shift(-0.1 / n, 0.1 / n);
  for (int v = 0; v < mesh.GetNV(); ++v) {
    for (int k = 0; k < 3; ++k) {
      double& x = mesh.GetVertex(v)[k];
      if (std::abs(x - 0.5) < 0.5 - 1e-9) x += shift(random);
    }
  }
  return mesh;
}

void check_energy(mfem::FiniteElementSpace& space, const mfem::Operator& A) {
  const bool elastic = space.GetVDim() == 3;
  mfem::VectorFunctionCoefficient linear(space.GetVDim(),
                                         [&](const mfem::Vector& x, mfem::Vector& value) {
                                           for (int c = 0; c < value.Size(); ++c)
                                             value[c] = elastic ? x[c] : x.Sum();
                                         });
  mfem::GridFunction u(&space);
  u.ProjectCoefficient(linear);
  mfem::Vector product(u.Size());
  A.Mult(u, product);
  if (!(std::abs(u * product - (elastic ? 6 * mu + 9 * lambda : 3)) < 1e-8))
    throw std::runtime_error("MFEM's operator gives a linear function the wrong energy");
}

/// For `LEGACY` and `FULL` the time of a reassembly, and for `PARTIAL` of a product.
double time_level(mfem::FiniteElementSpace& space, mfem::AssemblyLevel level) {
  const mfem::Geometry::Type cell = space.GetFE(0)->GetGeomType();
  const int degree = 2 * space.GetMaxElementOrder() - (cell == mfem::Geometry::CUBE ? 0 : 2);
  mfem::ConstantCoefficient first(lambda);
  mfem::ConstantCoefficient second(mu);
  mfem::BilinearForm form(&space);
  form.SetAssemblyLevel(level);
  if (space.GetVDim() == 3) {
    form.AddDomainIntegrator(new mfem::ElasticityIntegrator(first, second));
  } else {
    form.AddDomainIntegrator(new mfem::DiffusionIntegrator);
  }
  (*form.GetDBFI())[0]->SetIntRule(&mfem::IntRules.Get(cell, degree));
  form.Assemble(0);
  form.Finalize(0);

  mfem::Vector x(space.GetVSize());
  mfem::Vector y(x.Size());
  x.Randomize(1);
  const double time = milliseconds([&] {
    if (level == mfem::AssemblyLevel::PARTIAL) return form.Mult(x, y);
    if (level == mfem::AssemblyLevel::LEGACY) form = 0;
    space.GetMesh()->DeleteGeometricFactors();
    form.Assemble(0);
  });
  check_energy(space, form);
  return time;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("Usage: mfem_peer CASE N");
  const std::string name = argv[1];
  const bool hexahedra = name.starts_with('Q');
  auto mesh = perturbed_box(hexahedra ? mfem::Element::HEXAHEDRON : mfem::Element::TETRAHEDRON,
                            std::stoi(argv[2]));
  const mfem::H1_FECollection elements(std::stoi(name.substr(1)), 3);
  mfem::FiniteElementSpace space(&mesh, &elements, name.ends_with("elasticity") ? 3 : 1,
                                 mfem::Ordering::byVDIM);
  double reassembly = time_level(space, mfem::AssemblyLevel::LEGACY);
  // The other levels take only scalars on hexahedra.
  if (hexahedra && space.GetVDim() == 1) {
    reassembly = std::min(reassembly, time_level(space, mfem::AssemblyLevel::FULL));
    std::cout << "apply " << time_level(space, mfem::AssemblyLevel::PARTIAL) << '\n';
  }
  std::cout << "version " << MFEM_VERSION_STRING << "\nreassembly " << reassembly << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
