// Prints a run's results as a table for people or as JSON for scripts.
#include "report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

namespace tenon::cli {
namespace {

constexpr int table_digits = 10;

std::string listed(const std::vector<double>& values) {
  std::ostringstream text;
  text << std::setprecision(table_digits);
  const char* separator = "";
  for (const double value : values) text << std::exchange(separator, ", ") << value;
  return text.str();
}

using Json = nlohmann::ordered_json;

Json json_of(const std::vector<MaterialReport>& materials) {
  Json::object_t by_group;
  for (const MaterialReport& material : materials) {
    Json own;
    for (const auto& [quantity, values] : material.values) {
      for (const MaterialValue& value : values)
        std::visit([&, key = quantity](const auto& either) { own[key].push_back(either); }, value);
      if (values.size() == 1) own[quantity] = Json(own[quantity][0]);
    }
    by_group.emplace_back(material.group,
                          own);  // The names differ, and a search for each would be slow.
  }
  return by_group;
}

/// "young 2.1e+11, poisson_ratio 0.3 or 0.33"
std::string listed(const MaterialReport& material) {
  std::ostringstream text;
  text << std::setprecision(table_digits);
  const char* comma = "";
  for (const auto& [quantity, values] : material.values) {
    text << std::exchange(comma, ", ") << quantity;
    const char* separator = " ";
    for (const MaterialValue& value : values)
      std::visit([&](const auto& either) { text << std::exchange(separator, " or ") << either; },
                 value);
  }
  return text.str();
}

}  // namespace

void print_json(std::ostream& out, const Report& report) {
  Json json{{"backend", report.backend}, {"threads", report.threads}, {"ranks", report.ranks},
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
  if (const auto& model = report.model) {
    json["model"] = model->name;
    json["order"] = model->order;
    json["materials"] = json_of(model->materials);
  }
  if (const auto& matrix = report.matrix) {
    json["dofs"] = matrix->dofs;
    json["nnz"] = matrix->nnz;
    json["max_connectivity"] = matrix->max_connectivity;
  }
  if (const auto& solution = report.solution) {
    json["energy"] = solution->energy;
    json["range"] = solution->range;
    json["solver"] = solution->solver;
    json["iterations"] = solution->iterations;
    json["residual"] = solution->residual;
    json["reactions"] = Json::object();
    for (const auto& [group, sum] : solution->reactions) json["reactions"][group] = sum;
    json["probes"] = Json::array();
    for (const ProbeReport& probe : solution->probes) {
      json["probes"].push_back({{"point", probe.point}, {"value", probe.value}});
      if (!probe.stress.empty()) json["probes"].back()["stress"] = probe.stress;
    }
  }
  if (!report.frequencies.empty()) json["frequencies"] = report.frequencies;
  for (const auto& [step, seconds] : report.seconds) json["seconds"][step] = seconds;
  out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void print_table(std::ostream& out, const Report& report) {
  const auto row = [&](const char* name, const auto&... parts) {
    out << std::left << std::setw(18) << name;
    (out << ... << parts) << '\n';
  };
  out << std::setprecision(table_digits);
  row("backend", report.backend, ", ", report.threads, report.threads == 1 ? " thread" : " threads",
      report.ranks == 1 ? "" : " on each of " + std::to_string(report.ranks) + " ranks");
  row("cells", report.cells, " in ", report.dim, "D");
  row("measure", report.measure);
  if (const auto& model = report.model) {
    row("model", model->name);
    row("order", model->order);
    for (const MaterialReport& material : model->materials)
      row("material", listed(material), " in ", material.group);
  }
  if (const auto& matrix = report.matrix) {
    row("dofs", matrix->dofs);
    row("nonzeros", matrix->nnz);
    row("max connectivity", matrix->max_connectivity);
  }
  if (const auto& solution = report.solution) {
    row("solver", solution->solver);
    row("iterations", solution->iterations);
    row("residual", solution->residual);
    row("energy", solution->energy);
    for (std::size_t c = 0; c < solution->range.size(); ++c) {
      const std::string name =
          solution->range.size() == 1 ? "range" : std::string("range of ") + "xyz"[c];
      row(name.c_str(), solution->range[c].first, " to ", solution->range[c].second);
    }
    for (const auto& [group, sum] : solution->reactions)
      row("reaction", listed(sum), " on ", group);
    for (const ProbeReport& probe : solution->probes) {
      row("value", listed(probe.value), " at (", listed(probe.point), ')');
      if (!probe.stress.empty()) row("stress", listed(probe.stress));
    }
  }
  for (std::size_t k = 0; k < report.frequencies.size(); ++k)
    row(("frequency " + std::to_string(k + 1)).c_str(), report.frequencies[k]);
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
  out << '\n' << std::setprecision(table_digits);
  group_row("group", "dim", "count", "measure", "name");
  for (const GroupReport& group : *report.groups)
    group_row(group.number, group.dim, group.count, group.measure, group.name);
}

}  // namespace tenon::cli
