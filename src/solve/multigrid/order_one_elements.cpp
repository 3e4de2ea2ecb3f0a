// The matrix of order 1 under a MatrixFree. Each cell's own product is applied to each of its
// vertex functions, which gives its element matrix, and those are assembled.
#include "../../form/matrix_free/product.hpp"
#include "order_one.hpp"

namespace tenon::detail::multigrid {
namespace {

/// The vertex functions of the items of one subdomain, on their free dofs.
struct VertexFunctions {
  /// (item, node)
  KernelView<const int, 2> nodes;
  /// (node, vertex)
  KernelView<const double, 2> weights;
  KernelView<const int> coarse_of;
  KernelView<const double> units;
  KernelView<const double> free;
  DofLayout dofs;

  TENON_INLINE double operator()(Index item, int node, int vertex, int c) const {
    return weights(node, vertex) * units(coarse_of(nodes(item, vertex))) *
           free(dofs.dof(nodes(item, node), c));
  }
};

/// (item, vertex)
Array<int**> coarse_nodes(const DefaultExec& exec, const VertexFunctions& functions, int vertices) {
  auto array = allocate<int**>(exec, "tenon::multigrid::element_vertices",
                               functions.nodes.extent(0), vertices);
  const KernelView coarse = array;
  launch_for(
      "tenon::multigrid::element_vertices", range(exec, coarse.extent(0)),
      KOKKOS_LAMBDA(Index item) {
        for (int v = 0; v < vertices; ++v)
          coarse(item, v) = functions.coarse_of(functions.nodes(item, v));
      });
  return array;
}

/// (item, row, column), with the components of a vertex side by side.
Array<double***> element_matrices(const DefaultExec& exec, StoredProduct product,
                                  const VertexFunctions& functions, int vertices) {
  const DofLayout local = product.x.basis.dofs;
  const int count = local.components.count;
  const Index items = product.size();
  auto array = allocate<double***>(exec, "tenon::multigrid::element_matrices", items,
                                   vertices * count, vertices * count);
  // Each item gets nodes of its own, so that its input need not match its neighbours'.
  const auto node_array = allocate<int**>(exec, "tenon::multigrid::own_nodes", items, local.nodes);
  const Vector input_array =
      allocate<double*>(exec, "tenon::multigrid::vertex_function", items * local.size());
  const KernelView matrices = array;
  const KernelView nodes = node_array;
  const KernelView input = input_array;
  const KernelView<const double, 2> output = product.out;
  product.x.nodes = nodes;
  product.x.values = input;
  product.x.node_stride = count;
  product.x.component_stride = 1;
  for (int column = 0; column < vertices * count; ++column) {
    launch_for(
        "tenon::multigrid::vertex_function", range(exec, nodes.size()), KOKKOS_LAMBDA(Index k) {
          const Index item = k / local.nodes;
          const auto node = static_cast<int>(k % local.nodes);
          nodes(item, node) = static_cast<int>(k);
          for (int c = 0; c < count; ++c)
            input(k * count + c) =
                c == column % count ? functions(item, node, column / count, c) : 0;
        });
    (product.axes.basis.empty() ? apply_by_tables : apply_by_axes)(exec, product);
    launch_for(
        "tenon::multigrid::element_column", range(exec, items * vertices), KOKKOS_LAMBDA(Index k) {
          const Index item = k / vertices;
          const auto v = static_cast<int>(k % vertices);
          for (int c = 0; c < count; ++c) {
            double sum = 0;
            for (int node = 0; node < local.nodes; ++node) {
              if (functions.weights(node, v) != 0)
                sum += functions(item, node, v, c) * output(item, local.dof(node, c));
            }
            matrices(item, v * count + c, column) = sum;
          }
        });
  }
  fence(exec, "tenon::multigrid::release_vertex_function");
  return array;
}

}  // namespace

Matrix OrderOne::coarse_matrix(const System& system) const {
  const ProfilingRegion region("tenon::multigrid::order_one_elements");
  std::vector<ElementBlock<>> blocks;
  std::vector<Array<double***>> matrices;
  for (const StoredTerm& term : *data_of(std::get<MatrixFree>(system.A))) {
    for (std::size_t k = 0; k < term.subdomains.size(); ++k) {
      const int block = std::get<Subdomain>(term.owners[k]).block;
      const int vertices = num_vertices(space_.cells()[block].type);
      const VertexFunctions functions{term.subdomains[k].x.nodes,
                                      KernelView(weights_).subview(block, Kokkos::ALL, Kokkos::ALL),
                                      coarse_of_,
                                      units_,
                                      system.free,
                                      space_.restriction().layout()};
      blocks.emplace_back(coarse_nodes(system.exec, functions, vertices));
      matrices.push_back(element_matrices(system.exec, term.subdomains[k], functions, vertices));
    }
  }
  const Components components{space_.element().components.count};
  const AssemblyPlan<std::int64_t> plan(
      system.exec, ElementRestriction<>::from_blocks(
                       system.exec, blocks, static_cast<Index>(vertices_.size()), {components}));
  Matrix coarse = plan.make_matrix(system.exec);
  plan.fill(system.exec, matrices, coarse);
  fence(system.exec, "tenon::multigrid::release_element_matrices");
  return coarse;
}

}  // namespace tenon::detail::multigrid
