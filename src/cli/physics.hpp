// The command's integrands. Each adds what the host gives to a constant, as a Coefficient asks.
#pragma once

#include <numbers>
#include <tenon/tenon.hpp>

namespace tenon::cli {

/// How much body a point of the mesh stands for: its circle about the axis, or its cell's
/// thickness.
struct Depth {
  bool revolves = false;
  /// Empty where all is 1.
  Kokkos::View<const double*> by_cell = {};

  KOKKOS_FUNCTION double operator()(const Point& p) const {
    if (revolves) return 2 * std::numbers::pi * fabs(p.x()[0]);
    return by_cell.size() == 0 ? 1 : by_cell(p.cell());
  }
};

struct Conduction {
  Depth depth;
  Kokkos::View<const double*> by_cell;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p, double k) const {
    return depth(p) * (by_cell(p.cell()) + k) * dot(u.grad(), v.grad());
  }
  /// The flux.
  KOKKOS_FUNCTION Vec3 operator()(Point p, Known<Scalar> u, double k) const {
    return -(by_cell(p.cell()) + k) * u.grad();
  }
};

/// H u v in the matrix, and H T v in the load. With H = 1, that load is a source or a flux.
struct Exchange {
  Depth depth;
  double constant_h;
  double constant_t;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p, double h,
                                    double /*t*/) const {
    return depth(p) * (constant_h + h) * u.value() * v.value();
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p, double h, double t) const {
    return depth(p) * (constant_h + h) * (constant_t + t) * v.value();
  }
};

struct Solid {
  Depth depth;
  Kokkos::View<const Elasticity*> by_cell;
  /// As in the Model.
  double axis;
  double temperature = 0;
  /// By cell. It is empty where nothing is heated.
  Kokkos::View<const double*> expansion = {};

  /// In a body of revolution z is the hoop, which stretches by u / r. On the axis that is ∂u/∂r.
  template <class Function>
  KOKKOS_FUNCTION Mat3 gradient(const Function& u, const Point& p) const {
    Mat3 result = u.grad();
    if (depth.revolves) result[2][2] = p.x()[0] > axis ? u.value()[0] / p.x()[0] : result[0][0];
    return result;
  }

  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    return depth(p) * inner(by_cell(p.cell()).stress(gradient(u, p)), gradient(v, p));
  }
  KOKKOS_FUNCTION Mat3 thermal_strain(const Point& p, double varying) const {
    return (expansion.size() == 0 ? 0 : expansion(p.cell()) * (temperature + varying)) * identity();
  }

  /// The stress, with a pressure that the materials leave out.
  KOKKOS_FUNCTION Mat3 operator()(Point p, Known<Vec3> u, double varying,
                                  Known<Scalar> pressure) const {
    return by_cell(p.cell()).stress(gradient(u, p) - thermal_strain(p, varying)) -
           pressure.value() * identity();
  }
};

/// A nearly incompressible cell's pressure: its own, and λ times the loss of volume at the point.
struct RawPressure {
  Solid solid;
  Kokkos::View<const double*> own;
  Kokkos::View<const double*> lambda;

  KOKKOS_FUNCTION double operator()(Point p, Known<Vec3> u, double varying) const {
    return own(p.cell()) -
           lambda(p.cell()) * trace(solid.gradient(u, p) - solid.thermal_strain(p, varying));
  }
};

/// The projection of that onto a space, over the cells of one material. The others count so little
/// that they only keep the matrix regular.
struct PressureFit {
  RawPressure raw;
  Kokkos::View<const int*> materials;
  int material;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> s, Test<Scalar> q, Point p) const {
    return (materials(p.cell()) == material ? 1 : 1e-12) * s.value() * q.value();
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> q, Point p, Known<Vec3> u, double varying) const {
    return (materials(p.cell()) == material ? raw(p, u, varying) : 0) * q.value();
  }
};

/// The load of a temperature: on the displacement, and on a cell's volume.
struct Heating {
  Solid solid;

  KOKKOS_FUNCTION double operator()(Test<Vec3> v, Point p, double varying) const {
    return solid.depth(p) * inner(solid.by_cell(p.cell()).stress(solid.thermal_strain(p, varying)),
                                  solid.gradient(v, p));
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> q, Point p, double varying) const {
    return solid.depth(p) * trace(solid.thermal_strain(p, varying)) * q.value();
  }
};

/// The change of volume, against a function that is constant in each cell; and the other way round.
struct VolumetricStrain {
  Solid solid;

  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Scalar> q, Point p) const {
    return solid.depth(p) * trace(solid.gradient(u, p)) * q.value();
  }
  KOKKOS_FUNCTION double operator()(Trial<Scalar> q, Test<Vec3> v, Point p) const {
    return solid.depth(p) * trace(solid.gradient(v, p)) * q.value();
  }
};

struct Inertia {
  Depth depth;
  Kokkos::View<const double*> by_cell;

  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    return depth(p) * by_cell(p.cell()) * dot(u.value(), v.value());
  }
};

struct Force {
  Depth depth;
  Vec3 constant;
  double constant_pressure;

  KOKKOS_FUNCTION double operator()(Test<Vec3> v, Point p, double x, double y, double z,
                                    double pressure) const {
    return depth(p) *
           dot(constant + Vec3{x, y, z} - (constant_pressure + pressure) * p.normal(), v.value());
  }
};

struct Place {
  KOKKOS_FUNCTION Vec3 operator()(Point p) const { return p.x(); }
};

}  // namespace tenon::cli
