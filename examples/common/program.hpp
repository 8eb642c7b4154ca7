// What the solvers do around their mathematics: start MPI, read options, pick GPUs, report errors.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gridloom/error.hpp>
#include <gridloom/options.hpp>

namespace example {

/// An error that all ranks have, so that one can report it and the job can end in good order.
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

bool is_root();

/// For Gridloom's constructors and files, which fail on all ranks or on none.
template <class Action>
auto on_all(const Action& action) {
  try {
    return action();
  } catch (const gridloom::Error& error) {
    throw Refusal(error.what());
  }
}

/// Collective. Runs `action` on rank 0, and turns its failure into a Refusal.
void on_root(const std::function<void()>& action);

/// The command line. Each call takes its option out, wherever it stands, or throws a Refusal.
class Arguments {
 public:
  Arguments(int argc, char** argv);

  bool flag(const std::string& option);
  std::string text(const std::string& option);  ///< Empty if it is left out.
  int count(const std::string& option, int fallback, int least);
  int side(const std::string& option, int fallback, int least);  ///< As in 64, or 64^3.
  double positive(const std::string& option, double fallback);

  /// Refuses whatever has not been taken.
  void finish() const;

 private:
  std::vector<std::string> words_;
};

/// Collective. With `device`, gives each rank a GPU through `select`, which is a `Gpu`'s.
gridloom::Memory choose_memory(bool device, std::string (*select)(int));

/// All of `main`. Returns the exit status: that of `body`, or 2 after a Refusal.
int run_program(const char* name, const char* usage, int argc, char** argv,
                int (*body)(Arguments&));

}  // namespace example
