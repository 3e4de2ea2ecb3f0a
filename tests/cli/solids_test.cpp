// The command's modes, forces, rollers, heat and nearly incompressible solids, against closed
// forms.
#include <cmath>

#include "command.hpp"

namespace tenon::test {
namespace {

using PlaneMap = std::function<std::array<double, 2>(double, double)>;

/// An Abaqus deck of the unit square under a map, in n × n cells, with the node sets S0, S1, T0 and
/// T1 on its sides, and Corner. A solid is one layer, 0.1
/// thick, with the node sets Bottom and Top.
std::string mapped_deck(int n, bool is_solid, bool is_simplex, const PlaneMap& map) {
  const int row = n + 1;
  std::ostringstream deck;
  deck.precision(17);
  std::map<std::string, std::string> sets;
  deck << "*NODE\n";
  for (int k = 0; k < row * row * (is_solid ? 2 : 1); ++k) {
    const int i = k % row;
    const int j = k / row % row;
    const int layer = k / (row * row);
    const auto [x, y] = map(1.0 * i / n, 1.0 * j / n);
    deck << k + 1 << ',' << x << ',' << y << ',' << 0.1 * layer << '\n';
    const std::map<std::string, bool> is_in{{"S0", i == 0},
                                            {"S1", i == n},
                                            {"T0", j == 0},
                                            {"T1", j == n},
                                            {"Corner", i == n && j == n},
                                            {"Bottom", is_solid && layer == 0},
                                            {"Top", layer == 1}};
    for (const auto& [name, is_member] : is_in) {
      if (is_member) sets[name] += std::to_string(k + 1) + '\n';
    }
  }
  deck << "*ELEMENT,ELSET=All,TYPE=" << (is_solid ? "C3D" : "CPE")
       << (is_simplex ? 3 + is_solid : 4 << is_solid) << '\n';
  int number = 0;
  for (int cell = 0; cell < n * n; ++cell) {
    const int first = cell / n * row + cell % n + 1;
    std::vector steps = is_solid ? std::vector{1, row, row * row} : std::vector{1, row};
    do {
      std::vector nodes{first};
      for (const int step : steps) nodes.push_back(nodes.back() + step);
      if (!is_simplex) nodes = {first, first + 1, first + row + 1, first + row};
      for (int k = 0; k < 4 && is_solid && !is_simplex; ++k) nodes.push_back(nodes[k] + row * row);
      deck << ++number;
      for (const int node : nodes) deck << ',' << node;
      deck << '\n';
    } while (is_simplex && std::next_permutation(steps.begin(), steps.end()));
  }
  for (const auto& [name, members] : sets) deck << "*NSET,NSET=" << name << '\n' << members;
  return deck.str();
}

/// Half a radian of a tube whose radii are 1 and 2, in plane strain. Its probes are on the bore and
/// the skin.
json tube(bool is_solid, bool is_simplex, const std::string& flags) {
  const Folder folder;
  const std::string deck = mapped_deck(12, is_solid, is_simplex, [](double s, double t) {
    return std::array{(1 + s) * std::cos(t / 2), (1 + s) * std::sin(t / 2)};
  });
  return report(
      elasticity(folder.write(deck), "--roller T0 --roller T1 --probe 1,0,0 --probe 2,0,0 " +
                                         flags + (is_solid ? " --roller Bottom --fix Top:z" : "")));
}

void expect_within(double part, double found, double exact) {
  EXPECT_NEAR(found, exact, part * std::abs(exact));
}

TEST(Solids, ANearlyIncompressibleTubeUnderPressure) {
  for (int kind = 0; kind < 4; ++kind) {
    SCOPED_TRACE(kind);
    const json result =
        tube(kind / 2 == 1, kind % 2 == 1, "--poisson-ratio 0.4999 --pressure S0=1");
    const json bore = result["probes"][0];
    expect_within(0.005, bore["value"][0], 1.4999 * (0.0002 + 4) / 3);
    expect_within(0.02, bore["stress"][0], -1);
    expect_within(0.02, bore["stress"][1], 5.0 / 3);
    // The wall's hoop force is the pressure times the bore's radius.
    expect_within(0.01, result["reactions"]["T0"][1], kind < 2 ? -1 : -0.1);
  }
}

TEST(Solids, ATubeThatIsHotInside) {
  // The temperature is log(2/r) / log 2, whose mean over the section is this.
  const double mean = 1 / (2 * std::log(2)) - 1.0 / 3;
  for (const double nu : {0.3, 0.4999}) {
    for (const bool is_solid : {false, true}) {
      const json probes =
          tube(is_solid, !is_solid,
               "--expansion 1 --temperature ln(2/sqrt(x*x+y*y))/ln(2) --poisson-ratio " +
                   std::to_string(nu))["probes"];
      expect_within(0.005, probes[1]["value"][0], 2 * (1 + nu) * mean);
      expect_within(0.02, probes[0]["stress"][1], (mean - 1) / (1 - nu));
      expect_within(0.02, probes[1]["stress"][1], mean / (1 - nu));
    }
  }
  EXPECT_THAT(failure(1, elasticity("box:quad:2", "--fix xmin --temperature 1")),
              mentions("--expansion"));
  EXPECT_THAT(failure(2, elasticity("box:quad:2", "--fix xmin --expansion 1")),
              mentions("--temperature"));
}

TEST(Solids, AnUnevenMeshDoesNotHoldWhatRollersLeaveFree) {
  const Folder folder;
  const PlaneMap arc = [](double s, double t) {
    const double angle = t * (1 + t) / 2;
    return std::array{(1 + s) * std::cos(angle), (1 + s) * std::sin(angle)};
  };
  const PlaneMap typed = [](double s, double t) {
    return std::array{std::round(1e6 * (s * std::cos(0.5) - t * std::sin(0.5))) / 1e6,
                      std::round(1e6 * (s * std::sin(0.5) + t * std::cos(0.5))) / 1e6};
  };
  for (const bool is_solid : {false, true}) {
    for (const PlaneMap& map : {arc, typed}) {
      const std::string deck = folder.write(mapped_deck(7, is_solid, true, map));
      for (const json& range :
           report(elasticity(deck, "--roller S0 --pressure S1=1")).value("range", json()))
        EXPECT_LT(std::max(-range[0].get<double>(), range[1].get<double>()), 5);
      EXPECT_THAT(failure(1, elasticity(deck, "--roller S0 --body-force=-0.5,0.9,0")),
                  mentions("does not balance"));
    }
  }
  // A slight taper does hold: heat pushes the wedge out of it, with no stress.
  const std::string wedge = folder.write(mapped_deck(4, false, false, [](double s, double t) {
    return std::array{s, (t - 0.5) * (1 + s / 100)};
  }));
  expect_within(
      1e-6,
      probed(elasticity(
          wedge,
          "--roller T0 --roller T1 --plane-stress --expansion 1 --temperature 1 --probe 0,0")),
      100);
}

TEST(Solids, AForceIsSharedOverAGroupOfAnyDimension) {
  const Folder folder;
  const PlaneMap wide = [](double s, double t) { return std::array{s, 3 * t}; };
  const std::string plate = folder.write(mapped_deck(2, false, false, wide));
  EXPECT_NEAR(probed(elasticity(
                  plate, "--fix S0 --poisson-ratio 0 --thickness 2 --force S1=6,0 --probe 1,1")),
              1, 1e-9);
  for (const bool is_solid : {false, true}) {
    const std::string deck = folder.write(mapped_deck(2, is_solid, true, wide));
    for (const std::string group : {"All", "S1", "Corner"}) {
      const json reaction =
          report(elasticity(deck, "--fix S0 --force " + group + "=2,-3,0"))["reactions"]["S0"];
      EXPECT_NEAR(reaction[0], -2, 1e-9);
      EXPECT_NEAR(reaction[1], 3, 1e-9);
    }
  }
  // Along an edge, the load is the one that keeps a slice in plane strain.
  const auto corner = [&](bool is_solid, const std::string& flags) {
    return probed(
        elasticity(folder.write(mapped_deck(2, is_solid, false, wide)),
                   "--fix S0 --poisson-ratio 0 --force Corner=1,0,0 --probe 1,3,0 " + flags));
  };
  expect_within(1e-9, corner(true, ""), corner(false, "--thickness 0.1"));
  // A line inside the body, and a side with a lone node, whose moment must count.
  const std::string sets = folder.write(mapped_deck(2, false, false, wide) +
                                        "*NSET,NSET=Mid\n2,5,8\n*NSET,NSET=Mix\n3,6,8\n");
  EXPECT_NEAR(probed(elasticity(sets, "--fix S0 --poisson-ratio 0 --force Mid=3,0 --probe 1,1")),
              0.5, 1e-9);
  const json mixed =
      report(elasticity(sets, "--fix S0 --force Mix=3,0 --probe 1,0 --probe 1,1.5 --probe 0.5,3"));
  double work = 0;
  for (const json& probe : mixed["probes"]) work += probe["value"][0].get<double>();
  expect_within(1e-9, mixed["energy"], work);
  EXPECT_THAT(failure(1, elasticity("box:quad:2", "--fix xmin --force xmax=y,0")),
              mentions("must be numbers"));
}

TEST(Solids, TheModesOfNafemsFv32) {
  const Folder folder;
  const std::string deck = mapped_deck(12, false, false, [](double s, double t) {
    return std::array{10 * s, (t - 0.5) * (5 - 4 * s)};
  });
  const auto modes = [&](const std::string& cards, const std::string& flags) {
    return solving("modes", folder.write(deck + cards), "--plane-stress --young 200e9 " + flags);
  };
  if (!TENON_HAS_MODES) {
    EXPECT_THAT(failure(1, modes("", "--density 1")), mentions("TENON_WITH_EIGEN"));
    return;
  }
  const std::string steel =
      "*MATERIAL,NAME=M\n*DENSITY\n8000.\n*SOLID SECTION,ELSET=All,MATERIAL=M\n0.05\n";
  const json found = report(modes("", "--density 8000 --fix S0 --count 3"))["frequencies"];
  ASSERT_EQ(found.size(), 3);
  expect_within(0.005, found[0], 44.62);
  expect_within(0.005, found[1], 130.0);
  expect_within(0.005, found[2], 162.7);
  const std::string shapes = folder.path() / "shapes.vtu";
  const json free = report(modes(steel, "--count 4 --output " + shapes))["frequencies"];
  EXPECT_EQ(free[2], 0);
  EXPECT_GT(free[3], 100);
  EXPECT_THAT(text_of(shapes), mentions("mode_4"));
  const json rolling = report(modes(steel, "--roller T0 --count 2"))["frequencies"];
  EXPECT_EQ(rolling[0], 0);
  EXPECT_GT(rolling[1], 100);
  EXPECT_THAT(failure(1, modes("", "")), mentions("--density"));
  EXPECT_THAT(failure(1, modes("", "--density 0")), mentions("positive"));
  EXPECT_THAT(failure(1, modes(steel + "*NONSTRUCTURAL MASS,ELSET=All\n1.\n", "")),
              mentions("*NONSTRUCTURAL MASS"));
}

}  // namespace
}  // namespace tenon::test
