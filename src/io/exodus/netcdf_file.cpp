// Calls netCDF's C interface.
#include "netcdf_file.hpp"

#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <numeric>
#include <tenon/io/detail/scanner.hpp>
#include <utility>

#include "classic_header.hpp"

namespace tenon::detail {
namespace {

/// Deflate shrinks an integer to no less than a 258th of a byte.
constexpr std::size_t most_values_per_byte = 258;
/// A variable is read in pieces, so that memory follows what was written and not its shape.
constexpr std::size_t values_at_once = std::size_t{1} << 18;

constexpr std::size_t most_spare_values = std::size_t{1} << 24;

/// What netCDF gives for an integer or a real that was never written.
bool is_fill(double value) {
  return value == NC_FILL_INT || value == static_cast<double>(NC_FILL_INT64) ||
         value == NC_FILL_DOUBLE;
}

/// netCDF would take a relative name such as "https://..." for an address.
std::string name_for_netcdf(const std::filesystem::path& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string();
}

nc_type type_of(const NetcdfArray& array) {
  return std::array{NC_INT, NC_DOUBLE, NC_CHAR}.at(array.values.index());
}

std::size_t values_in(const std::vector<std::size_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

}  // namespace

bool NetcdfArray::has_steps() const { return dimensions.front() == NetcdfContents::steps; }

NetcdfFile::Handle::~Handle() {
  if (id >= 0) nc_close(id);
}

void NetcdfFile::check(int status, std::string_view variable) const {
  if (status == NC_NOERR) return;
  // That is how netCDF reports a read beyond the bytes that it was given.
  const bool is_short = is_in_memory_ && status == EPERM;
  fail(source_, ": ", variable, variable.empty() ? "" : ": ",
       is_short ? "the file ends too soon" : nc_strerror(status),
       is_in_memory_ ? "; is it damaged or cut short?" : "");
}

NetcdfFile::NetcdfFile(std::string_view bytes, std::string source)
    : source_(std::move(source)),
      is_in_memory_(true),
      values_left_(bytes.size() * (bytes.starts_with("CDF") ? 1 : most_values_per_byte)) {
  if (bytes.starts_with("CDF")) check_classic_header(bytes, source_);
  int id = -1;
  check(nc_open_mem("mesh", NC_NOWRITE, bytes.size(), const_cast<char*>(bytes.data()), &id));
  file_.id = id;
}

NetcdfFile::NetcdfFile(const std::filesystem::path& path, bool may_write, std::string source)
    : source_(std::move(source)) {
  int id = -1;
  check(nc_open(name_for_netcdf(path).c_str(), may_write ? NC_WRITE : NC_NOWRITE, &id));
  file_.id = id;
}

NetcdfFile::NetcdfFile(const std::filesystem::path& path, const NetcdfContents& contents,
                       std::string source)
    : source_(std::move(source)) {
  int id = -1;
  check(nc_create(name_for_netcdf(path).c_str(), NC_CLOBBER | NC_64BIT_OFFSET, &id));
  file_.id = id;
  define(contents);
  for (const NetcdfArray& array : contents.arrays) {
    const auto put = [&](const auto& values) {
      return nc_put_var(id, id_of(array.name), values.data());
    };
    if (!array.has_steps()) check(std::visit(put, array.values), array.name);
  }
}

void NetcdfFile::define(const NetcdfContents& contents) {
  const int file = file_.id;
  int id = 0;
  check(nc_def_dim(file, NetcdfContents::steps, NC_UNLIMITED, &id));
  for (const auto& [name, length] : contents.dimensions)
    check(nc_def_dim(file, name.c_str(), length, &id), name);
  for (const auto& [name, value] : contents.attributes) {
    if (const auto* const text = std::get_if<std::string>(&value))
      check(nc_put_att_text(file, NC_GLOBAL, name.c_str(), text->size(), text->data()));
    if (const auto* const integer = std::get_if<int>(&value))
      check(nc_put_att_int(file, NC_GLOBAL, name.c_str(), NC_INT, 1, integer));
    if (const auto* const real = std::get_if<float>(&value))
      check(nc_put_att_float(file, NC_GLOBAL, name.c_str(), NC_FLOAT, 1, real));
  }
  for (const NetcdfArray& array : contents.arrays) {
    std::vector<int> shape;
    for (const std::string& dimension : array.dimensions)
      check(nc_inq_dimid(file, dimension.c_str(), &shape.emplace_back()), dimension);
    check(nc_def_var(file, array.name.c_str(), type_of(array), static_cast<int>(shape.size()),
                     shape.data(), &id),
          array.name);
    const auto& [name, text] = array.attribute;
    // Exodus' own library writes the 0 at the end too.
    if (!name.empty())
      check(nc_put_att_text(file, id, name.c_str(), text.size() + 1, text.c_str()));
  }
  check(nc_enddef(file));
}

void NetcdfFile::close() { check(nc_close(std::exchange(file_.id, -1))); }

std::size_t NetcdfFile::length(const std::string& dimension) const {
  int id = 0;
  std::size_t size = 0;
  if (nc_inq_dimid(file_.id, dimension.c_str(), &id) == NC_NOERR)
    check(nc_inq_dimlen(file_.id, id, &size), dimension);
  return size;
}

bool NetcdfFile::has(const std::string& variable) const {
  int id = 0;
  return nc_inq_varid(file_.id, variable.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::num_variables() const {
  int count = 0;
  check(nc_inq_nvars(file_.id, &count));
  return count;
}

int NetcdfFile::id_of(const std::string& variable) const {
  int id = 0;
  check(nc_inq_varid(file_.id, variable.c_str(), &id), variable);
  return id;
}

std::string NetcdfFile::attribute(const std::string& variable, const char* name) const {
  const int id = id_of(variable);
  nc_type type = NC_NAT;
  std::size_t size = 0;
  if (nc_inq_att(file_.id, id, name, &type, &size) != NC_NOERR || type != NC_CHAR) return "";
  std::string text(size, '\0');
  check(nc_get_att_text(file_.id, id, name, text.data()), variable);
  return std::string(trimmed(text.c_str()));
}

std::vector<std::size_t> NetcdfFile::shape_of(const std::string& variable) const {
  int rank = 0;
  check(nc_inq_varndims(file_.id, id_of(variable), &rank), variable);
  if (rank < 1 || rank > 2) fail(source_, ": ", variable, " has ", rank, " dimensions, not 1 or 2");
  std::vector<int> dimensions(rank);
  check(nc_inq_vardimid(file_.id, id_of(variable), dimensions.data()), variable);
  std::vector<std::size_t> shape;
  for (const int id : dimensions)
    check(nc_inq_dimlen(file_.id, id, &shape.emplace_back()), variable);
  return shape;
}

std::pair<std::size_t, std::size_t> NetcdfFile::table_of(const std::string& variable) {
  const std::vector<std::size_t> shape = shape_of(variable);
  const std::size_t columns = shape.size() == 2 ? shape[1] : 1;
  if (columns == 0 || shape[0] > values_left_ / columns)
    fail(source_, ": ", variable, " claims ", shape[0], " rows of ", columns,
         " values, which the file is too small to hold; is it cut short?");
  int storage = NC_CONTIGUOUS;
  std::array<std::size_t, 2> chunk{1, 1};
  check(nc_inq_var_chunking(file_.id, id_of(variable), &storage, chunk.data()), variable);
  // The library unpacks a whole chunk, however little of it the variable has.
  if (storage == NC_CHUNKED && chunk[0] * chunk[1] > shape[0] * columns + most_spare_values)
    fail(source_, ": ", variable,
         " is stored in chunks far larger than itself; copy the file with nccopy -k classic");
  values_left_ -= shape[0] * columns;
  return {shape[0], columns};
}

std::optional<std::vector<double>> NetcdfFile::numbers(const std::string& variable,
                                                       std::size_t count) {
  const auto [rows, columns] = table_of(variable);
  if (rows * columns != count)
    fail(source_, ": ", variable, " has ", rows * columns, " values, but it should have ", count);
  std::vector<double> values;
  while (values.size() < count) {
    const std::size_t done = values.size();
    const std::array start{done / columns, done % columns};
    const std::array size{std::clamp(values_at_once / columns, std::size_t{1}, rows - start[0]),
                          std::min(values_at_once, columns - start[1])};
    values.resize(done + size[0] * size[1], NC_FILL_DOUBLE);
    check(nc_get_vara_double(file_.id, id_of(variable), start.data(), size.data(), &values[done]),
          variable);
    if (std::any_of(values.begin() + static_cast<std::ptrdiff_t>(done), values.end(), is_fill))
      return std::nullopt;
  }
  return values;
}

std::vector<std::string> NetcdfFile::names(const std::string& variable, std::size_t count) {
  std::vector<std::string> all(count);
  if (!has(variable)) return all;
  const auto [rows, columns] = table_of(variable);
  if (rows != count)
    fail(source_, ": ", variable, " has ", rows, " names, but it should have ", count);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::array start{row, std::size_t{0}};
    const std::array size{std::size_t{1}, std::min(values_at_once, columns)};
    std::string text(size[1], '\0');
    check(nc_get_vara_text(file_.id, id_of(variable), start.data(), size.data(), text.data()),
          variable);
    all[row] = trimmed(text.c_str());
  }
  return all;
}

bool NetcdfFile::holds(const NetcdfArray& array) const {
  if (!has(array.name)) return false;
  nc_type type = NC_NAT;
  check(nc_inq_vartype(file_.id, id_of(array.name), &type), array.name);
  const auto is_same = [&](const auto& values) {
    if (type != type_of(array) || values_in(shape_of(array.name)) != values.size()) return false;
    auto theirs = values;
    check(nc_get_var(file_.id, id_of(array.name), theirs.data()), array.name);
    return theirs == values;
  };
  return std::visit(is_same, array.values);
}

std::vector<double> NetcdfFile::read_step(const std::string& variable, std::size_t step) const {
  std::vector<std::size_t> size = shape_of(variable);
  size[0] = 1;
  std::vector<double> values(values_in(size));
  const std::array start{step, std::size_t{0}};
  check(nc_get_vara_double(file_.id, id_of(variable), start.data(), size.data(), values.data()),
        variable);
  return values;
}

void NetcdfFile::write_step(const std::string& variable, std::size_t step,
                            const std::vector<double>& values) {
  const std::array start{step, std::size_t{0}};
  const std::array size{std::size_t{1}, values.size()};
  check(nc_put_vara_double(file_.id, id_of(variable), start.data(), size.data(), values.data()),
        variable);
}

}  // namespace tenon::detail
