// The entry point of `tenon`, which turns any exception into a message and an exit status.
#include <exception>
#include <iostream>

#include "commands.hpp"

int main(int argc, char** argv) {
  namespace cli = tenon::cli;
  try {
    const auto parsed = cli::parse_arguments({argv + 1, argv + argc});
    if (const auto* const status = std::get_if<cli::ExitStatus>(&parsed)) return status->code;
    return cli::run(std::get<cli::Arguments>(parsed));
  } catch (const cli::BadUsage& error) {
    std::cerr << "tenon: " << error.what() << '\n';
    return cli::ExitStatus::bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << "tenon: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "tenon: " << error.what() << '\n';
  }
  return cli::ExitStatus::bad_input;
}
