// Finds the rigid motions that rollers should allow, and corrects the normals so that they do.
#include "slips.hpp"

#include <algorithm>

namespace tenon::detail {
namespace {

struct Slip {
  Vec3 centre;
  Vec3 shift;
  Vec3 turn;

  Vec3 at(const Vec3& x) const { return shift + cross(turn, x - centre); }
  double against(const Contact& contact) const { return dot(contact.normal, at(contact.x)); }
};

template <class Value>
auto mean_over(const std::vector<Contact>& contacts, const Value& value) {
  decltype(value(contacts[0])) sum{};
  for (const Contact& contact : contacts) sum += value(contact);
  return sum / static_cast<double>(contacts.size());
}

/// The part of a slip's size at the `rolling` contacts that the `holding` ones resist.
double misfit(const Slip& slip, const std::vector<Contact>& holding,
              const std::vector<Contact>& rolling) {
  const double size =
      mean_over(rolling, [&](const Contact& c) { return inner(slip.at(c.x), slip.at(c.x)); });
  return std::sqrt(
      mean_over(holding, [&](const Contact& c) { return std::pow(slip.against(c), 2); }) / size);
}

/// Whether the contacts resist a slip mostly in one sense, as a slight taper does, and errors do
/// not.
bool is_wedged(const Slip& slip, const std::vector<Contact>& contacts) {
  return 2 * std::abs(mean_over(contacts, [&](const Contact& c) { return slip.against(c); })) >
         std::sqrt(
             mean_over(contacts, [&](const Contact& c) { return std::pow(slip.against(c), 2); }));
}

/// Drops the slip that is held most, as `hold` measures it, and takes as much of it from each of
/// the others as fits best; and so on, until none is held by more than 1.
template <class Hold>
void drop_held(std::vector<Slip>& slips, const std::vector<Contact>& holding, const Hold& hold) {
  while (!slips.empty() && !holding.empty()) {
    const auto most =
        std::max_element(slips.begin(), slips.end(),
                         [&](const Slip& a, const Slip& b) { return hold(a) < hold(b); });
    if (hold(*most) <= 1) return;
    const Slip held = *most;
    slips.erase(most);
    const auto along = [&](const Slip& slip) {
      return mean_over(holding,
                       [&](const Contact& c) { return slip.against(c) * held.against(c); });
    };
    for (Slip& slip : slips) {
      const double part = along(slip) / along(held);
      slip = {slip.centre, slip.shift - part * held.shift, slip.turn - part * held.turn};
    }
  }
}

/// Only planes and spheres have three slips.
void make_plane_or_sphere(std::vector<Contact>& contacts, const std::vector<Slip>& slips,
                          double error) {
  const Vec3 turn = std::max_element(slips.begin(), slips.end(), [](const Slip& a, const Slip& b) {
                      return norm(a.turn) < norm(b.turn);
                    })->turn;
  const Vec3 axis = turn / norm(turn);
  if (mean_over(contacts, [&](const Contact& c) { return norm(cross(c.normal, axis)); }) <=
      2 * error) {
    for (Contact& contact : contacts) contact.normal = axis;
    return;
  }
  const auto across = [](const Contact& c) {
    return tenon::identity() - outer(c.normal, c.normal);
  };
  const Vec3 centre = inverse(mean_over(contacts, across)) *
                      mean_over(contacts, [&](const Contact& c) { return across(c) * c.x; });
  for (Contact& contact : contacts)
    contact.normal = (contact.x - centre) / norm(contact.x - centre);
}

void turn_away(Contact& contact, const std::vector<Slip>& slips) {
  std::vector<Vec3> ways;
  Vec3 normal = contact.normal;
  for (const Slip& slip : slips) {
    Vec3 way = slip.at(contact.x);
    for (const Vec3& earlier : ways) way -= dot(way, earlier) * earlier;
    // On the axis of a turn, what is left has no direction.
    if (norm(way) == 0 || std::abs(dot(normal, way)) > norm(way) / 2) continue;
    normal -= dot(normal, way) / dot(way, way) * way;
    ways.push_back(way / norm(way));
  }
  contact.normal = normal / norm(normal);
}

}  // namespace

double free_slips(std::vector<Contact>& rolling, const std::vector<Contact>& fixed, int dim,
                  double error) {
  constexpr double exact = 1e-9;
  // What six digits of a coordinate can do to a small facet.
  constexpr double typed = 1e-4;
  const Vec3 centre = mean_over(rolling, [](const Contact& c) { return c.x; });
  std::vector<Slip> slips;
  for (int k = 0; k < 3; ++k) {
    if (k < dim) slips.push_back({centre, tenon::identity()[k], {}});
    if (dim == 3 || (dim == 2 && k == 2)) slips.push_back({centre, {}, tenon::identity()[k]});
  }
  drop_held(slips, fixed, [&](const Slip& slip) { return misfit(slip, fixed, rolling) / exact; });
  drop_held(slips, rolling, [&](const Slip& slip) {
    const double own = misfit(slip, rolling, rolling);
    return own / (error + typed) + (own > typed && is_wedged(slip, rolling) ? 1 : 0);
  });
  double most = 0;
  for (const Slip& slip : slips) most = std::max(most, misfit(slip, rolling, rolling));
  if (slips.size() == 3) {
    make_plane_or_sphere(rolling, slips, error + typed);
  } else {
    for (Contact& contact : rolling) turn_away(contact, slips);
  }
  return most;
}

}  // namespace tenon::detail
