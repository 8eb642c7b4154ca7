// Saved files are compared with bytes made by the format's specification, and loads read such
// bytes.
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "folder.hpp"
#include "mock_disk.hpp"
#include "npy_bytes.hpp"
#include "support/dice.hpp"
#include "support/field.hpp"
#include "support/file.hpp"
#include "support/streams.hpp"
#include "support/team.hpp"
#include "support/text.hpp"

namespace gridloom::testing {
namespace {

namespace fs = std::filesystem;
using enum ElementType;

struct Type {
  ElementType type;
  char letter;
  int bytes;
};

constexpr Type double_type{float64, 'f', 8};
constexpr std::array<Type, 13> numbers{{{int8, 'i', 1},
                                        {int16, 'i', 2},
                                        {int32, 'i', 4},
                                        {int64, 'i', 8},
                                        {uint8, 'u', 1},
                                        {uint16, 'u', 2},
                                        {uint32, 'u', 4},
                                        {uint64, 'u', 8},
                                        {float16, 'f', 2},
                                        {float32, 'f', 4},
                                        double_type,
                                        {complex64, 'c', 8},
                                        {complex128, 'c', 16}}};

static_assert(element_type_of<bool>() == boolean && element_type_of<signed char>() == int8 &&
              element_type_of<unsigned short>() == uint16 && element_type_of<int>() == int32 &&
              element_type_of<long long>() == int64 && element_type_of<float>() == float32 &&
              element_type_of<std::complex<double>>() == complex128);

/// The file of a Pattern's values.
struct Npy {
  Extents extents;
  Type type = double_type;
  bool fortran = true;
  bool big_endian = false;
  int version = 1;
  std::uint64_t seed = 0;

  [[nodiscard]] Pattern pattern() const { return {type.bytes, seed}; }

  [[nodiscard]] std::string bytes() const {
    const std::string list = to_string(extents);
    const char order = big_endian ? '>' : type.bytes == 1 ? '|' : '<';
    std::string file = npy_header(
        npy_dictionary(
            fmt::format("{}{}{}", order, type.letter, type.bytes), fortran,
            fmt::format("({}{})", list.substr(1, list.size() - 2), extents.size() == 1 ? "," : "")),
        version);
    const auto as_stored = [&](Extents values) {
      if (!fortran) std::reverse(values.begin(), values.end());
      return values;
    };
    const int word = type.letter == 'c' ? type.bytes / 2 : type.bytes;
    for_each_cell({Extents::filled(extents.size(), 0), as_stored(extents)}, [&](const Extents& at) {
      std::array<char, 16> value{};
      pattern().write(as_stored(at), reinterpret_cast<std::byte*>(value.data()));
      for (int i = 0; i < type.bytes; ++i) file += value[big_endian ? i ^ (word - 1) : i];
    });
    return file;
  }
};

/// Poisoned memory for a layout.
struct Values : Field {
  Values(const Context& context, const Layout& layout, Type type = double_type,
         Kind kind = Kind::array)
      : Field(context, layout.size() * type.bytes, kind) {
    poison();
    upload();
  }

  void paint(const Layout& layout, const Npy& npy) {
    paint_owned(model(), layout, npy.pattern());
    upload();
  }

  [[nodiscard]] bool holds(const Layout& layout, const Npy& npy) {
    paint_owned(model(), layout, npy.pattern());
    return matches_model();
  }
};

/// The array of most tests.
struct Fixture {
  explicit Fixture(const Team& team) : folder(team), context(team.context()) {}

  Folder folder;
  Context context;
  Npy npy{{7, 11, 13}};
  Layout layout = Pencils(context, npy.extents).along(1, {.halo = {1, 0, 2}});
  Values u{context, layout};

  void save(const std::string& path, const SaveOptions& options = {}) const {
    gridloom::save(context, path, layout, u.doubles(), options);
  }
  void load(const std::string& path) const { gridloom::load(context, path, layout, u.doubles()); }
};

Npy draw_file(Dice& dice, int trial) {
  return {.extents = dice.extents(),
          .type = numbers[trial % numbers.size()],
          .fortran = dice.coin(),
          .seed = next_series()};
}

/// From a few dozen stripes to one.
std::int64_t draw_staging(Dice& dice, const Npy& npy) {
  const std::int64_t cells = Box{Extents::filled(npy.extents.size(), 0), npy.extents}.volume();
  return 3 * npy.type.bytes * (1 + cells / dice.between(1, 30));
}

TEST_ON(all_ranks, Files, SavesAnyLayout) {
  const Folder folder(team);
  const Context context = team.context();
  Dice dice(1);
  for (int trial = 0; trial < repeats(70); ++trial) {
    const Npy npy = draw_file(dice, trial);
    const Layout layout = dice.layout(context, npy.extents, 2);
    Values u(context, layout, npy.type, dice.one_of(all_kinds));
    u.paint(layout, npy);
    save(context, folder / "u.npy", layout, npy.type.type, u.bytes().data(), layout.size(),
         {npy.fortran ? FileOrder::fortran : FileOrder::c, draw_staging(dice, npy)});
    EXPECT_TRUE(contents(folder / "u.npy") == npy.bytes()) << trial << ": " << layout.describe();
    EXPECT_TRUE(u.matches_model());
    EXPECT_EQ(folder.entries(), 1);
  }
}

TEST_ON(all_ranks, Files, LoadsIntoAnyLayout) {
  const Folder folder(team);
  const Context context = team.context();
  Dice dice(2);
  for (int trial = 0; trial < repeats(70); ++trial) {
    Npy npy = draw_file(dice, trial);
    npy.big_endian = dice.coin();
    npy.version = dice.between(1, 3);
    const std::string path =
        folder.write("u.npy", npy.bytes() + (dice.coin() ? Npy{{2}}.bytes() : ""));
    const FileInfo info = inspect_file(context, path);
    EXPECT_TRUE(info.extents == npy.extents);
    EXPECT_EQ(info.type, npy.type.type);
    EXPECT_EQ(info.order == FileOrder::fortran, npy.fortran);

    const Layout layout = dice.layout(context, npy.extents, 2);
    Values u(context, layout, npy.type, dice.one_of(all_kinds));
    load(context, path, layout, npy.type.type, u.bytes().data(), layout.size(),
         {draw_staging(dice, npy)});
    EXPECT_TRUE(u.holds(layout, npy)) << trial << ": " << layout.describe();
  }
}

TEST_ON(all_ranks, Files, BoolsAreZeroOrOne) {
  const Folder folder(team);
  const Context context = team.context();
  const Layout layout(context, {4}, {{0}, {team.rank() == team.size() - 1 ? 4 : 0}});
  const std::string header = npy_header(npy_dictionary("|b1", false, "(4,)"));
  Array<bool> flags(context, layout);
  load(context, folder.write("b.npy", header + std::string{0, 1, 2, 'x'}), layout, flags, {3});
  save(context, folder / "b.npy", layout, flags);
  EXPECT_EQ(contents(folder / "b.npy"), (header + std::string{0, 1, 1, 1}));
}

TEST_ON(all_ranks, Files, TheDefaultOrderFollowsTheLayout) {
  Fixture f(team);
  f.save(f.folder / "u.npy");
  EXPECT_EQ(inspect_file(f.context, f.folder / "u.npy").order, FileOrder::fortran);
  save(f.context, f.folder / "u.npy", f.layout.with({.order = {2, 1, 0}}), f.u.doubles());
  EXPECT_EQ(inspect_file(f.context, f.folder / "u.npy").order, FileOrder::c);
}

TEST_ON(all_ranks, Files, ABadFileWritesNothing) {
  Fixture f(team);
  const std::string good = f.npy.bytes();
  const auto expect_refused = [&](const std::string& bytes, const std::string& words) {
    const std::string path = f.folder.write("bad.npy", bytes);
    EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"bad.npy", words}, [&] { f.load(path); }));
  };
  expect_refused("", "truncated");
  expect_refused(good.substr(0, 50), "truncated");
  expect_refused(good.substr(0, good.size() - 1), "truncated: it has 8135 bytes");
  EXPECT_TRUE(error_of([&] { inspect_file(f.context, f.folder / "bad.npy"); }));
  expect_refused(good + "more", "too long: it has 8140 bytes");
  std::string as_text;
  for (const char c : good) as_text += c == '\n' ? "\r\n" : std::string(1, c);
  expect_refused(as_text, "copied in text mode");
  expect_refused(Npy{{13, 11, 7}}.bytes(), "shape {13, 11, 7}, but the layout has extents {7, 11");
  expect_refused(Npy{{7, 11, 13, 1}}.bytes(), "shape {7, 11, 13, 1}");
  expect_refused(Npy{{7, 11, 13}, numbers[3]}.bytes(), "holds int64, but the span holds float64");

  EXPECT_TRUE(raises(ErrorKind::system, {"No such file"}, [&] { f.load(f.folder / "none"); }));
  f.folder.on_root([&] { mkfifo((f.folder / "pipe").c_str(), 0600); });
  for (const std::string& path : {f.folder / "pipe", f.folder / "."}) {
    EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"not a regular"}, [&] { f.load(path); }));
    EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"not a regular"}, [&] { f.save(path); }));
  }
  EXPECT_TRUE(f.u.matches_model());

  f.load(f.folder.write("good.npy", good));
  EXPECT_TRUE(f.u.holds(f.layout, f.npy));
}

TEST_ON(at_least(3), Files, BadArgumentsFailEverywhere) {
  Fixture f(team);
  const std::string path = f.folder / "u.npy";
  const bool odd = team.rank() == 1;
  const auto refused = ErrorKind::invalid_argument;
  EXPECT_TRUE(raises(refused, {"rank 1", "too short"},
                     [&] { save(f.context, path, f.layout, f.u.doubles().subspan(odd)); }));
  EXPECT_TRUE(raises(refused, {"rank 1", "null"}, [&] {
    load(f.context, path, f.layout, float64, odd ? nullptr : f.u.bytes().data(), f.layout.size());
  }));
  EXPECT_TRUE(raises(refused, {"type = 99"}, [&] {
    save(f.context, path, f.layout, ElementType{99}, f.u.bytes().data(), f.layout.size());
  }));
  EXPECT_TRUE(raises(refused, {"staging_bytes = 23"}, [&] { f.save(path, {{}, 23}); }));
  EXPECT_TRUE(raises(refused, {"order = 2"}, [&] { f.save(path, {FileOrder{2}}); }));
  EXPECT_TRUE(raises(refused, {"path"}, [&] { f.save(""); }));
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"path", "rank 1"}, [&] { f.save(odd ? "x" : path); }));
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"order", "rank 1"},
                     [&] { f.save(path, {odd ? FileOrder::c : FileOrder::fortran}); }));
  EXPECT_TRUE(raises(ErrorKind::system, {"No such file"}, [&] { f.save(f.folder / "no/u.npy"); }));
  if (on_device()) {
    const std::vector<double> host(f.layout.size());
    EXPECT_TRUE(raises(refused, {"host memory"}, [&] { save(f.context, path, f.layout, host); }));
  }
  EXPECT_EQ(f.folder.entries(), 0);
}

// The limit cuts only the very last write short, or else all but the first.
TEST_ON(all_ranks, Files, AFailedSaveLeavesTheOldFile) {
  Fixture f(team);
  const std::string path = f.folder.write("u.npy", "the old file");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  for (const rlim_t limit : {f.npy.bytes().size() - 1, rlim_t{400}}) {
    const rlimit lowered{limit, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
    const auto failed = raises(ErrorKind::system, {"ulimit -f"}, [&] { f.save(path, {{}, 600}); });
    setrlimit(RLIMIT_FSIZE, &before);

    EXPECT_TRUE(failed);
    team.barrier();
    EXPECT_EQ(contents(path), "the old file");
    EXPECT_EQ(f.folder.entries(), 1);
    team.barrier();
  }
}

TEST_ON(all_ranks, Files, AFlushMayOutlastTheTimeout) {
  const Folder folder(team);
  const Context context = team.context({.timeout = 1});
  const Npy npy{{7, 11, 13}};
  const Layout layout = Pencils(context, npy.extents).along(1);
  Values u(context, layout);
  u.paint(layout, npy);
  const MockDisk disk({.first_flush_seconds = team.rank() == team.size() - 1 ? 1.5 : 0});
  save(context, folder / "u.npy", layout, u.doubles(), {{}, 600});
  EXPECT_TRUE(contents(folder / "u.npy") == npy.bytes());
}

TEST_ON(all_ranks, Files, WritesOnNfsAreSynchronous) {
  Fixture f(team);
  f.u.paint(f.layout, f.npy);
  for (const bool is_nfs : {false, true}) {
    const MockDisk disk({.is_nfs = is_nfs});
    f.save(f.folder / "u.npy", {{}, 600});
    EXPECT_EQ(MockDisk::has_flushed_a_synchronous_file(), is_nfs);
    EXPECT_TRUE(contents(f.folder / "u.npy") == f.npy.bytes());
  }
}

/// Gives each rank a folder of its own at one path, as the nodes' own disks do.
class LocalDisks {
 public:
  LocalDisks(const Team& team, const Folder& folder) {
    const std::string own = folder / std::to_string(team.rank());
    fs::create_directory(own);
    fs::current_path(own);
  }
  ~LocalDisks() { fs::current_path(before_); }

  const std::string path = "/proc/self/cwd/u.npy";

 private:
  fs::path before_ = fs::current_path();
};

TEST_ON(at_least(2), Files, RanksThatSeeDifferentFilesAreAMismatch) {
  Fixture f(team);
  const LocalDisks disks(team, f.folder);
  const bool is_last = team.rank() == team.size() - 1;
  const auto load_in_stripes = [&] { load(f.context, disks.path, f.layout, f.u.doubles(), {600}); };
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"share"}, [&] { f.save(disks.path, {{}, 600}); }));
  EXPECT_TRUE(fs::is_empty("."));

  std::string bytes = f.npy.bytes();
  if (!is_last) std::ofstream(disks.path) << bytes;
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"this rank does not"}, load_in_stripes));
  bytes[bytes.size() / 2] ^= 1;
  if (is_last) std::ofstream(disks.path) << bytes;
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"different files"}, load_in_stripes));
  EXPECT_TRUE(raises(ErrorKind::mismatch, {"different files"}, [&] { f.load(disks.path); }));
  EXPECT_TRUE(f.u.matches_model());

  if (is_last) std::ofstream(disks.path) << f.npy.bytes();
  load_in_stripes();
  EXPECT_TRUE(f.u.holds(f.layout, f.npy));
}

TEST_ON(all_ranks, Files, AnotherFormatsSuffixIsRefusedButRead) {
  Fixture f(team);
  for (const char* name : {"u.h5", "u.NC", "u.npz", "u.0001.vtk", "u.npy.gz"}) {
    EXPECT_TRUE(raises(ErrorKind::invalid_argument, {name, "end it in .npy"},
                       [&] { f.save(f.folder / name); }));
  }
  EXPECT_EQ(f.folder.entries(), 0);
  f.load(f.folder.write("u.h5", f.npy.bytes()));
  EXPECT_TRUE(f.u.holds(f.layout, f.npy));
  for (const char* name : {"u", "u.dat", "u.0001", "u.h5.npy"}) {
    f.save(f.folder / name);
    EXPECT_TRUE(contents(f.folder / name) == f.npy.bytes());
  }
}

TEST_ON(all_ranks, Files, AFileOfTheFirstReleaseStillLoads) {
  const Context context = team.context();
  const Layout layout = Pencils(context, {3, 4, 5}).along(1);
  Array<double> u(context, layout);
  const Folder folder(team);
  const std::string sample(GRIDLOOM_FIELD_SAMPLE, sizeof GRIDLOOM_FIELD_SAMPLE - 1);
  load(context, folder.write("u.npy", sample), layout, u);
  std::vector<double> found(u.size());
  u.copy_to(found);
  for_each_cell(layout.box(), [&](const Extents& at) {
    EXPECT_EQ(found[layout.index(at)], 100.0 * at[0] + 10.0 * at[1] + at[2] + 0.25);
  });
}

TEST_ON(all_ranks, Files, AFileThatChangesWhileOpenIsNoticed) {
  const Folder folder(team);
  const std::string path = folder.write("u.npy", std::string(100, 'x'));
  const File file(path, File::reading);
  folder.on_root([&] { fs::resize_file(path, 70); });
  std::array<std::byte, 90> bytes{};
  EXPECT_TRUE(raises(ErrorKind::system, {"cannot read 30 bytes at offset 70"},
                     [&] { file.read(10, bytes); }));
  EXPECT_TRUE(file.is_in_place());
  const std::string other = folder.write("v.npy", "");
  folder.on_root([&] { fs::rename(other, path); });
  EXPECT_FALSE(file.is_in_place());
}

TEST_ON(all_ranks, Files, ASaveWorksWhileAnExchangeIsInFlight) {
  Fixture f(team);
  f.u.paint(f.layout, f.npy);
  const Layout z = Pencils(f.context, f.npy.extents).along(2);
  Values v(f.context, z);
  Transpose<double> plan(f.context, f.layout, z);
  plan.start(f.u.doubles(), v.doubles());
  if (team.rank() == 0) plan.finish();
  f.save(f.folder / "u.npy", {{}, 600});
  if (team.rank() != 0) plan.finish();
  f.context.synchronize();
  EXPECT_TRUE(v.holds(z, f.npy));
  EXPECT_TRUE(contents(f.folder / "u.npy") == f.npy.bytes());
}

TEST_ON(all_ranks, Files, AnArrayOfAnotherLayoutIsRefused) {
  Fixture f(team);
  const std::string path = f.folder.write("u.npy", f.npy.bytes());
  const PencilOptions grid{.ranks = Pencils(f.context, f.npy.extents).ranks()};
  Array<double> faces(f.context,
                      Pencils(f.context, {7, 12, 13}, grid).along(1, {.halo = {1, 0, 2}}));
  const auto refused = ErrorKind::invalid_argument;
  EXPECT_TRUE(raises(refused, {"another layout"}, [&] { save(f.context, path, f.layout, faces); }));
  EXPECT_TRUE(raises(refused, {"another layout"}, [&] { load(f.context, path, f.layout, faces); }));
  EXPECT_TRUE(contents(path) == f.npy.bytes());

  load(f.context, path, f.layout, std::span(faces));
  save(f.context, f.folder / "v.npy", f.layout, std::span(faces));
  EXPECT_TRUE(contents(f.folder / "v.npy") == f.npy.bytes());
}

TEST_ON(all_ranks, Files, CallsFollowAnExchangeThatUsesTheirCells) {
  Fixture f(team);
  f.u.paint(f.layout, f.npy);
  const Layout z = Pencils(f.context, f.npy.extents).along(2);
  Values v(f.context, z);
  Transpose<double> plan(f.context, f.layout, z);
  const auto start_late = [&] {
    if (team.rank() == 0) sleep_for(0.05);
    plan.start(f.u.doubles(), v.doubles());
  };
  start_late();
  save(f.context, f.folder / "v.npy", z, v.doubles());
  plan.finish();
  EXPECT_TRUE(contents(f.folder / "v.npy") == f.npy.bytes());

  const Npy other{.extents = f.npy.extents, .seed = 1};
  const std::string path = f.folder.write("other.npy", other.bytes());
  start_late();
  load(f.context, path, f.layout, f.u.doubles());
  plan.finish();
  f.context.synchronize();
  EXPECT_TRUE(v.holds(z, f.npy));
  EXPECT_TRUE(f.u.holds(f.layout, other));
}

TEST_ON(all_ranks, Files, ASaveKeepsLinksAndPermissions) {
  Fixture f(team);
  f.u.paint(f.layout, f.npy);
  f.folder.on_root([&] { fs::create_symlink("u.npy", f.folder / "link"); });
  f.save(f.folder / "link");
  f.folder.on_root([&] { fs::permissions(f.folder / "u.npy", fs::perms{0660}); });
  f.save(f.folder / "link");
  EXPECT_TRUE(fs::is_symlink(f.folder / "link"));
  EXPECT_EQ(fs::status(f.folder / "u.npy").permissions(), fs::perms{0660});
  EXPECT_TRUE(contents(f.folder / "u.npy") == f.npy.bytes());
}

TEST_ON(all_ranks, Files, LongAndUnusualNames) {
  Fixture f(team);
  for (const std::string& name : {std::string("t=12:30 é"), std::string(255, 'n')}) {
    f.folder.on_root([&] { fs::create_directory(f.folder / name); });
    const std::string path = f.folder / fmt::format("{0}/{0}", name);
    f.u.paint(f.layout, f.npy);
    f.save(path, {{}, 600});
    EXPECT_TRUE(contents(path) == f.npy.bytes());
    Values v(f.context, f.layout);
    load(f.context, path, f.layout, v.doubles(), {600});
    EXPECT_TRUE(v.holds(f.layout, f.npy));
  }
}

TEST_ON(all_ranks, Files, ASaveFollowsTheWorkInItsStream) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  Fixture f(team);
  Values produced(f.context, f.layout);
  produced.paint(f.layout, f.npy);
  const OwnStream stream;
  gpu::delay(stream, 0.05);
  device::copy(f.u.bytes().data(), produced.bytes().data(), std::ssize(f.u.bytes()), stream);
  save(f.context, f.folder / "u.npy", f.layout, f.u.doubles(), {}, stream);
  EXPECT_TRUE(contents(f.folder / "u.npy") == f.npy.bytes());
}

// Rank 1 owns all of it, so half goes through messages.
TEST_ON(2, Slow, FileOfMoreThanTwoToThe32Elements) {
  const Folder folder(team);
  const Context context(team.comm(), {.timeout = 600});
  const Extents extents{2048, 1024, 2049};
  const Layout layout(context, extents, {{0, 0, 0}, team.rank() == 1 ? extents : Extents{0, 0, 0}});
  const auto value = [](std::uint64_t i) {
    return static_cast<char>(i * 0x9e3779b97f4a7c15U >> 56);
  };
  const auto count_wrong = [&](std::span<const char> found, std::uint64_t at) {
    return std::count_if(found.begin(), found.end(), [&](char c) { return c != value(at++); });
  };
  const auto peak_kib = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };

  std::vector<char> u(layout.size());
  for (std::size_t i = 0; i < u.size(); ++i) u[i] = value(i);
  const long peak_before = peak_kib();
  save(context, folder / "u.npy", layout, u);
  std::fill(u.begin(), u.end(), 0);
  load(context, folder / "u.npy", layout, u);
  EXPECT_LT(peak_kib() - peak_before, 48 * 1024);
  EXPECT_EQ(count_wrong(u, 0), 0);

  if (team.rank() != 0) return;
  EXPECT_EQ(fs::file_size(folder / "u.npy"), 128 + (std::uint64_t{2049} << 21));
  std::ifstream file(folder / "u.npy", std::ios::binary);
  file.seekg(128);
  std::vector<char> plane(1 << 21);
  std::int64_t wrong = 0;
  for (std::uint64_t at = 0; file.read(plane.data(), std::ssize(plane)); at += plane.size()) {
    wrong += count_wrong(plane, at);
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace gridloom::testing
