// Mesh files as text that a test can change.
#pragma once

#include <map>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

std::string bytes_of(const std::string& name);
/// `pattern` is a regular expression, and must match.
std::string replaced(const std::string& text, const std::string& pattern, const std::string& by);
/// The text of each file that a deck may include, by its name.
using Files = std::map<std::string, std::string>;
Mesh parse_text(const std::string& text, const std::string& source = "file",
                const Files& others = {});

/// Every cell's nodes, every group and every link, in a form that does not depend on node numbers
/// or on the case of names.
std::string summary(const Mesh& mesh);

}  // namespace tenon::test
