// The terms of a form that one kernel sums, with the types of their integrands erased.
#pragma once

#include <any>
#include <functional>
#include <optional>
#include <span>
#include <tenon/form/detail/reads.hpp>
#include <tenon/space/field.hpp>

namespace tenon {

class Point;

namespace detail {

struct Pass;
struct PointPack;
struct Source;

/// The points that a PointData was made for.
struct PointLayout {
  std::string label;
  Space space;
  int degree = 0;
};

/// It has a field, point data or a function of the host. One of a term that is not active has none.
struct Input {
  std::optional<AnyField> field = {};
  /// The field's side of an interior facet: 0 for the inside, and 1 for the outside.
  int side = 0;
  std::optional<PointLayout> data = {};
  /// It keeps the data's memory.
  std::any owner = {};
  std::function<double(const Point&)> function = {};
};

/// What some inputs ask of a rule and of a kernel.
struct Needs {
  explicit Needs(std::span<const Input> inputs);

  /// That of the first point data.
  std::optional<int> data_degree;
  /// The highest among the fields.
  int field_order = 0;
  bool has_piola_field = false;
  bool calls_host = false;
};

/// Where and how to integrate.
struct Measure {
  /// A selector of Mesh::group. Without one, all cells or all interior facets.
  std::optional<std::string> group = std::nullopt;
  std::optional<int> degree = std::nullopt;
  /// Over facets between two cells. Each side of each function then has an Integral of its own.
  bool is_interior = false;
  int test_side = 0;
  int trial_side = 0;

  bool operator==(const Measure&) const = default;
};

struct Integral {
  /// 2 for a matrix, 1 for a vector and 0 for values.
  int rank = 0;
  /// The components of the types of its functions, which are 1 or 3: the greater of the two.
  int width = 1;
  Measure measure = {};
  std::vector<Input> inputs = {};
  /// What a matrix's integrand is taken to read, and where its kernels report anything more.
  Reads reads = Read::everything;
  KernelView<Reads> surprises = {};
  /// On a GPU: launches its driver, which is a template on the integrands.
  std::function<void(const DefaultExec&, const Pass&, std::span<const Source>)> launch = {};
  /// On a CPU, whose drivers are compiled: the pointwise stage.
  std::function<void(PointPack&)> evaluate = {};
};

using Integrals = std::vector<Integral>;

}  // namespace detail
}  // namespace tenon
