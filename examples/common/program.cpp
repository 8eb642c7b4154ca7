#include "common/program.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdio>

#include <gridloom/parse.hpp>
#include <gridloom/process.hpp>

namespace example {
namespace {

namespace parser = gridloom::detail;

int rank_in_node() {
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return rank;
}

}  // namespace

bool is_root() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

void on_root(const std::function<void()>& action) {
  std::string why;
  try {
    if (is_root()) action();
  } catch (const std::exception& error) {
    why = error.what();
  }
  int failed = why.empty() ? 0 : 1;
  MPI_Bcast(&failed, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (failed != 0) throw Refusal(why);
}

Arguments::Arguments(int argc, char** argv) {
  for (std::string word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.ends_with('\r')) word.pop_back();  // From a job script that was saved on Windows.
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words_.push_back(word.substr(0, equals));
    if (equals != std::string::npos) words_.push_back(word.substr(equals + 1));
  }
}

bool Arguments::flag(const std::string& option) { return std::erase(words_, option) > 0; }

std::string Arguments::text(const std::string& option) {
  std::string value;
  for (auto at = words_.begin(); (at = std::find(at, words_.end(), option)) != words_.end();) {
    if (at + 1 == words_.end() || at[1].empty() || at[1].starts_with("--")) {
      throw Refusal(option + " needs a value");
    }
    value = at[1];
    at = words_.erase(at, at + 2);
  }
  return value;
}

int Arguments::count(const std::string& option, int fallback, int least) {
  const std::string given = text(option);
  if (given.empty()) return fallback;
  return int(on_all([&] { return parser::parse_integer(option, given, {.least = least}); }));
}

int Arguments::side(const std::string& option, int fallback, int least) {
  const std::string given = text(option);
  if (given.empty()) return fallback;
  const auto shape = on_all([&] { return parser::parse_shape(option, given); });
  const bool is_cube = shape.size() == 1 || shape == gridloom::AxisList<int>::filled(3, shape[0]);
  if (is_cube && shape[0] >= least) return shape[0];
  throw Refusal(option + " needs the side of a cube, from " + std::to_string(least) +
                " up, not \"" + given + "\"");
}

double Arguments::positive(const std::string& option, double fallback) {
  const std::string given = text(option);
  if (given.empty()) return fallback;
  const double value = on_all([&] { return parser::parse_real(option, given); });
  if (value > 0) return value;
  throw Refusal(option + " needs a number above 0, not \"" + given + "\"");
}

void Arguments::finish() const {
  if (!words_.empty()) throw Refusal("unknown option " + words_[0] + "; try --help");
}

gridloom::Memory choose_memory(bool device, std::string (*select)(int)) {
  if (!device) return gridloom::Memory::host;
  const std::string why = select(rank_in_node());
  int lacking = why.empty() ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &lacking, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (lacking == 0) return gridloom::Memory::device;
  throw Refusal("--device needs a GPU: " + (why.empty() ? "a rank has none" : why));
}

int run_program(const char* name, const char* usage, int argc, char** argv,
                int (*body)(Arguments&)) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    Arguments arguments(argc, argv);
    if (!arguments.flag("--help") && !arguments.flag("-h")) {
      on_all([] { gridloom::detail::require_whole_job(MPI_COMM_WORLD); });
      status = body(arguments);
    } else if (is_root()) {
      std::printf("usage: mpirun -n RANKS %s %s\n", name, usage);
    }
  } catch (const Refusal& error) {
    if (is_root()) std::fprintf(stderr, "%s: %s\n", name, error.what());
    status = 2;
  } catch (const std::exception& error) {
    // The other ranks may be waiting for this one.
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}

}  // namespace example
