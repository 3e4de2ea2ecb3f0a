// The unknown fields of a nonlinear system, with the assemblers of its blocks.
#pragma once

#include <tenon/form/assembler.hpp>

namespace tenon::detail {

/// One vector holds the dofs of all fields, one field after another.
class AnyUnknowns {
 public:
  /// The `blocks` are row by row. Throws unless each field is on the space of its column.
  AnyUnknowns(std::vector<Assembler> blocks, std::vector<AnyField> fields);

  Assembler block(int row, int column) const { return blocks_[row * fields_.size() + column]; }
  Vector part(const Vector& all, int field) const;
  Vector make_vector() const;
  /// A new vector with the fields' values.
  Vector gather() const;
  void scatter(const Vector& all) const;

 private:
  std::vector<Assembler> blocks_;
  std::vector<AnyField> fields_;
  std::vector<int> offsets_{0};
};

template <class... Forms>
inline constexpr bool has_interior_term<std::tuple<Forms...>> = (... || has_interior_term<Forms>);

template <class... Vs>
class Unknowns : public AnyUnknowns {
 public:
  static constexpr int count = sizeof...(Vs);
  std::tuple<Field<Vs>...> fields;

  Unknowns(std::vector<Assembler> blocks, const std::tuple<Field<Vs>...>& given)
      : AnyUnknowns(
            std::move(blocks),
            std::apply([](const auto&... each) { return std::vector{data_of(each)...}; }, given)),
        fields(given) {}

  template <class Forms>
  Matrix make_matrix() const {
    return block(0, 0).make_matrix(has_interior_term<Forms> ? Coupling::facets : Coupling::cells);
  }

  template <class Forms>
  void assemble_residual(const Vector& residual, const Forms& forms) const {
    check_count(&forms);
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (block(I, I).assemble_residual(part(residual, I), block_form<I, I>(forms, fields),
                                     std::get<I>(fields)),
       ...);
    }
    (std::make_integer_sequence<int, count>());
  }

  template <class AnyMatrix, class Forms>
  void assemble_jacobian(const AnyMatrix& jacobian, const Forms& forms) const {
    check_count(&forms);
    [&]<int... K>(std::integer_sequence<int, K...>) {
      (block(K / count, K % count)
           .assemble_jacobian(jacobian, block_form<K / count, K % count>(forms, fields),
                              std::get<K % count>(fields)),
       ...);
    }
    (std::make_integer_sequence<int, count * count>());
  }

 private:
  static void check_count(const void* /*one_form*/) {}
  template <class... Forms>
  static void check_count(const std::tuple<Forms...>* /*forms*/) {
    static_assert(sizeof...(Forms) == count,
                  "Tenon: give one form for all fields, or a std::tuple with one for each.");
  }
};

}  // namespace tenon::detail
