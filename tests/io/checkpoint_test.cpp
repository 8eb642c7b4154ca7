// Python's tests compare checkpoints and conversions with NumPy.
#include <fcntl.h>
#include <sys/resource.h>

#include <limits>

#include "folder.hpp"
#include "support/file.hpp"
#include "support/replacement.hpp"

namespace gridloom::testing {
namespace {

struct Restart {
  explicit Restart(const Team& team) : folder(team), context(team.context()) {}

  void fill(int value) {
    u.copy_from(std::vector<double>(u.size(), value));
    eta.copy_from(std::vector<float>(eta.size(), float(-value)));
  }
  [[nodiscard]] bool holds(int value) const {
    return gather(context, cells, u, {.root = std::nullopt}) == std::vector<double>(105, value) &&
           gather(context, top, eta, {.root = std::nullopt}) ==
               std::vector<float>(6, float(-value));
  }
  void save(int value) {
    fill(value);
    gridloom::save(context, path, {{"u", cells, u}, {"eta", top, eta}},
                   {.attrs = {{"step", value}}});
  }
  Attributes load() { return gridloom::load(context, path, {{"u", cells, u}, {"eta", top, eta}}); }

  Folder folder;
  std::string path = folder / "";
  Context context;
  Layout cells = Pencils(context, {3, 5, 7}).along(0, {.halo = {1, 1, 1}});
  Layout top = Slabs(context, {2, 3}).across(0);
  Array<double> u{context, cells};
  Array<float> eta{context, top};
};

TEST_ON(all_ranks, Files, ACheckpointKeepsItsAttributes) {
  Restart restart(team);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Attributes attrs{{"step", std::numeric_limits<std::int64_t>::min()},
                         {"time", 0.1 + 0.2},
                         {"whole", 3.0},
                         {"limit", -infinity},
                         {"is_forced", true},
                         {"a \"title\"", "ü\n\\"},
                         {"energies", std::vector{1e-310, infinity}}};
  save(restart.context, restart.path, {}, {.attrs = attrs});
  EXPECT_TRUE(load(restart.context, restart.path, {}) == attrs);
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"UTF-8"}, [&] {
    save(restart.context, restart.path, {}, {.attrs = {{"title", "\xFF"}}});
  }));
}

TEST_ON(all_ranks, Files, ACheckpointThatFailsLeavesTheOldOne) {
  Restart restart(team);
  restart.save(1);

  // The first field fits, and the second does not.
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{600, old.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto error = error_of([&] { restart.save(2); });
  setrlimit(RLIMIT_FSIZE, &old);
  EXPECT_TRUE(error && error->kind() == ErrorKind::system);
  restart.folder.on_root([&] { EXPECT_EQ(restart.folder.entries(), 3); });

  std::optional<File> another_job;
  restart.folder.on_root([&] {
    another_job.emplace(restart.folder / "checkpoint.gridloom-journal", File::updating);
    EXPECT_EQ(try_lock(another_job->descriptor(), F_WRLCK), Lock::taken);
  });
  EXPECT_TRUE(raises(ErrorKind::invalid_state, {"another job"}, [&] { restart.save(3); }));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"two fields are named \"u\""}, [&] {
    save(restart.context, restart.path,
         {{"u", restart.cells, restart.u}, {"u", restart.cells, restart.u}});
  }));

  EXPECT_EQ(std::get<std::int64_t>(restart.load().at("step")), 1);
  EXPECT_TRUE(restart.holds(1));
}

}  // namespace
}  // namespace gridloom::testing
