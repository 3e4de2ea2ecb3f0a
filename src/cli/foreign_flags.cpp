// Sets Kokkos' and PETSc's flags apart from Tenon's, and learns of mpirun from the environment.
#include "foreign_flags.hpp"

#include <cstdlib>
#include <regex>

namespace tenon::cli {
namespace {

void check_kokkos_flag(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  if (flag != "--kokkos-num-threads" && flag != "--kokkos-device-id") return;
  if (flag == word) throw BadUsage(flag + ": it needs '=' and a number");
  const std::string value = word.substr(flag.size() + 1);
  const int least = flag == "--kokkos-device-id" ? 0 : 1;
  if (!std::regex_match(value, std::regex("[+]?[0-9]{1,9}")) || std::stoi(value) < least) {
    throw BadUsage(flag + ": '" + value + "' is not a whole number in digits, from " +
                   std::to_string(least) + " up");
  }
}

bool is_unset_or(const char* variable, std::string_view wanted) {
  const char* const value = std::getenv(variable);
  return value == nullptr || value == wanted;
}

}  // namespace

std::vector<std::string> take_foreign_flags(const std::vector<std::string>& words,
                                            Arguments& arguments) {
  const std::regex petsc_option("-[a-z]+_[a-z0-9_]+");
  const std::regex any_flag("--?[a-zA-Z].*");
  std::vector<std::string> others;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with("--kokkos-")) {
      check_kokkos_flag(arguments.kokkos.emplace_back(*word));
    } else if (std::regex_match(*word, petsc_option)) {
      arguments.petsc.push_back(*word);
      if (word + 1 != words.end() && !std::regex_match(word[1], any_flag))
        arguments.petsc.push_back(*++word);
    } else {
      others.push_back(*word);
    }
  }
  return others;
}

Launch::Launch()
    : is_first(is_unset_or("OMPI_COMM_WORLD_RANK", "0") && is_unset_or("PMI_RANK", "0")),
      is_alone(is_unset_or("OMPI_COMM_WORLD_SIZE", "1") && is_unset_or("PMI_SIZE", "1")) {}

}  // namespace tenon::cli
