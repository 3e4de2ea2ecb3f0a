#include "report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>

namespace tenon::cli {

void print_json(std::ostream& out, const Report& report) {
  using Json = nlohmann::ordered_json;
  Json json{{"backend", report.backend}, {"threads", report.threads}, {"ranks", 1},
            {"dim", report.dim},         {"cells", report.cells},     {"measure", report.measure}};
  if (report.groups) {
    json["groups"] = Json::array();
    for (const GroupReport& group : *report.groups) {
      json["groups"].push_back({{"name", group.name},
                                {"number", group.number},
                                {"dim", group.dim},
                                {"count", group.count},
                                {"measure", group.measure}});
    }
  }
  if (const auto& matrix = report.matrix) {
    json["dofs"] = matrix->dofs;
    json["nnz"] = matrix->nnz;
    json["max_connectivity"] = matrix->max_connectivity;
  }
  if (const auto& solution = report.solution) {
    json["energy"] = solution->energy;
    json["range"] = Json::array({Json::array({solution->lowest, solution->highest})});
    json["iterations"] = solution->iterations;
    json["residual"] = solution->residual;
    json["reactions"] = Json::object();
    for (const auto& [group, sum] : solution->reactions)
      json["reactions"][group] = Json::array({sum});
  }
  for (const auto& [step, seconds] : report.seconds) json["seconds"][step] = seconds;
  out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void print_table(std::ostream& out, const Report& report) {
  const auto row = [&](const char* name, const auto&... parts) {
    out << std::left << std::setw(18) << name;
    (out << ... << parts) << '\n';
  };
  out << std::setprecision(10);
  row("backend", report.backend, ", ", report.threads,
      report.threads == 1 ? " thread" : " threads");
  row("cells", report.cells, " in ", report.dim, "D");
  row("measure", report.measure);
  if (const auto& matrix = report.matrix) {
    row("dofs", matrix->dofs);
    row("nonzeros", matrix->nnz);
    row("max connectivity", matrix->max_connectivity);
  }
  if (const auto& solution = report.solution) {
    row("iterations", solution->iterations);
    row("residual", solution->residual);
    row("energy", solution->energy);
    row("range", solution->lowest, " to ", solution->highest);
    for (const auto& [group, sum] : solution->reactions) row("reaction", sum, " on ", group);
  }
  out << std::left << std::setw(18) << "seconds" << std::setprecision(3);
  const char* separator = "";
  for (const auto& [step, seconds] : report.seconds)
    out << std::exchange(separator, ", ") << step << ' ' << seconds;
  out << '\n';
  if (!report.groups || report.groups->empty()) return;

  const auto group_row = [&](const auto& number, const auto& dim, const auto& count,
                             const auto& measure, const auto& name) {
    out << std::right << std::setw(6) << number << std::setw(5) << dim << std::setw(11) << count
        << std::setw(18) << measure << "  " << name << '\n';
  };
  out << '\n' << std::setprecision(10);
  group_row("group", "dim", "count", "measure", "name");
  for (const GroupReport& group : *report.groups)
    group_row(group.number, group.dim, group.count, group.measure, group.name);
}

}  // namespace tenon::cli
