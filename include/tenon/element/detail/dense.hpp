// Small matrices on the host, for building bases.
#pragma once

#include <utility>
#include <vector>

namespace tenon::detail {

struct Dense {
  std::size_t columns;
  /// Row by row.
  std::vector<double> entries;

  Dense(std::size_t height, std::size_t width) : columns(width), entries(height * width) {}
  Dense(std::size_t width, std::vector<double> all) : columns(width), entries(std::move(all)) {}

  std::size_t rows() const { return entries.size() / columns; }
  double& operator()(std::size_t i, std::size_t j) { return entries[i * columns + j]; }
  double operator()(std::size_t i, std::size_t j) const { return entries[i * columns + j]; }
};

Dense operator*(const Dense& a, const Dense& b);

/// `matrix` must have an inverse.
Dense inverted(Dense matrix);

}  // namespace tenon::detail
