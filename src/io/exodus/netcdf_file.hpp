// The few calls of the netCDF library that Exodus needs, with Errors for their codes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tenon::detail {

/// A variable to write. If its first dimension is `NetcdfContents::steps`, it has one step's
/// values.
struct NetcdfArray {
  std::string name;
  std::vector<std::string> dimensions;
  std::variant<std::vector<int>, std::vector<double>, std::string> values;
  /// The name and the text of an attribute, if it has one.
  std::pair<std::string, std::string> attribute = {};

  bool has_steps() const;
};

struct NetcdfContents {
  /// The dimension that grows.
  static constexpr const char* steps = "time_step";

  std::vector<std::pair<std::string, std::size_t>> dimensions;
  std::vector<std::pair<std::string, std::variant<int, float, std::string>>> attributes;
  std::vector<NetcdfArray> arrays;
};

/// Each call throws an Error that starts with `source`.
class NetcdfFile {
 public:
  /// Reads bytes, which must outlive it.
  NetcdfFile(std::string_view bytes, std::string source);
  NetcdfFile(const std::filesystem::path& path, bool may_write, std::string source);
  /// Makes a file with all of the contents but their steps.
  NetcdfFile(const std::filesystem::path& path, const NetcdfContents& contents, std::string source);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() = default;

  /// 0 if there is no such dimension.
  std::size_t length(const std::string& dimension) const;
  bool has(const std::string& variable) const;
  int num_variables() const;
  /// Empty if there is none.
  std::string attribute(const std::string& variable, const char* name) const;

  /// All of a variable, which must have `count` numbers. None if they were never written.
  std::optional<std::vector<double>> numbers(const std::string& variable, std::size_t count);
  /// The rows of a table of text, which are empty if there is no table.
  std::vector<std::string> names(const std::string& variable, std::size_t count);

  /// Whether the file has just this for a variable with no steps.
  bool holds(const NetcdfArray& array) const;
  std::vector<double> read_step(const std::string& variable, std::size_t step) const;
  void write_step(const std::string& variable, std::size_t step, const std::vector<double>& values);
  /// Only then is all that was written in the file.
  void close();

 private:
  struct Handle {
    int id = -1;

    Handle() = default;
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();
  };

  void check(int status, std::string_view variable = {}) const;
  int id_of(const std::string& variable) const;
  std::vector<std::size_t> shape_of(const std::string& variable) const;
  /// The rows and the columns of a variable that is to be read.
  std::pair<std::size_t, std::size_t> table_of(const std::string& variable);
  void define(const NetcdfContents& contents);

  std::string source_;
  Handle file_;
  bool is_in_memory_ = false;
  /// How many more values the file's size can account for.
  std::size_t values_left_ = 0;
};

}  // namespace tenon::detail
