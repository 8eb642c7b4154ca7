// Seeded mutations of the lines in seeds/, and the parsers' limits. run.sh searches for longer.
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include <gridloom/parse.hpp>

#include "probes.hpp"
#include "support/dice.hpp"
#include "support/search.hpp"
#include "support/settings.hpp"

namespace gridloom::testing {
namespace {

void mutate(std::string& text, Dice& dice) {
  constexpr std::array tokens{
      "x", "0", "-",  "+",   ".",   "e",   " ",          ":",
      "*", "[", "\\", "nan", "inf", "e99", "4294967309", "99999999999999999999"};
  const int how = dice.between(0, 3);
  const int at = dice.between(0, std::ssize(text));
  const int replaced = how == 0 ? 0 : dice.between(0, 3);
  const std::string byte(how == 2 ? 1 : 0, static_cast<char>(dice.between(0, 255)));
  text.replace(at, replaced, how < 2 ? dice.one_of(tokens) : byte);
}

void expect_survival(const std::string& name, bool (*probe)(std::string_view)) {
  std::vector<std::string> seeds;
  std::ifstream file(GRIDLOOM_FUZZ_SEEDS "/" + name);
  for (std::string line; std::getline(file, line);) {
    EXPECT_TRUE(probe(seeds.emplace_back(line))) << line;
  }
  ASSERT_FALSE(seeds.empty());

  constexpr int trials = 4000;
  Dice dice(1);
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = dice.one_of(seeds);
    for (int edits = dice.between(1, 3); edits > 0; --edits) mutate(text, dice);
    const std::vector<char> exact(text.begin(), text.end());  // So a sanitizer sees an overrun.
    accepted += probe({exact.data(), exact.size()}) ? 1 : 0;
  }
  EXPECT_GT(accepted, trials / 50);
  EXPECT_LT(accepted, trials - trials / 50);
}

TEST(Parsers, SettingsSurviveMutations) { expect_survival("settings", probe_settings); }
TEST(Parsers, FactorsSurviveMutations) { expect_survival("factors", probe_factors); }
TEST(Parsers, FoldersSurviveMutations) { expect_survival("folders", probe_folders); }
TEST(Parsers, ToolkitsSurviveMutations) { expect_survival("toolkit", probe_toolkit); }

TEST(Parsers, LongTextsAreRefused) {
  const auto padded = [](std::size_t length) { return std::string(length - 1, '0') + "1"; };
  EXPECT_TRUE(probe_settings(padded(detail::longest_text)));
  EXPECT_FALSE(probe_settings(padded(detail::longest_text + 1)));
  EXPECT_TRUE(probe_factors(padded(detail::longest_text)));
  EXPECT_FALSE(probe_factors(padded(detail::longest_text + 1)));

  std::string list;
  for (std::size_t i = 0; i <= most_folders; ++i) list += "/lib" + std::to_string(i) + ":";
  EXPECT_EQ(patterns_of(list).size(), most_folders);
}

TEST(Parsers, APipeOrAHugeFileIsNoLibrary) {
  std::string folder = ::testing::TempDir() + "gridloom-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const Package package{"imaginary", "libimaginary.so.1", "+cuda", 13, folder};
  const std::string path = folder + "/" + package.file;
  const auto refusal = [&]() -> std::string {
    try {
      return search_for(package).path();
    } catch (const Error& error) {
      return error.what();
    }
  };

  ASSERT_EQ(mkfifo(path.c_str(), S_IRUSR), 0);
  EXPECT_NE(refusal().find("not a regular file"), std::string::npos);
  std::filesystem::remove(path);
  std::ofstream(path).put('x');
  std::filesystem::resize_file(path, largest_library + 1);
  EXPECT_NE(refusal().find("too large"), std::string::npos);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace gridloom::testing
