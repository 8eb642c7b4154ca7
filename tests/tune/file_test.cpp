// Tuning files: their text, and how they are read and replaced.
#include "tune/file.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "scratch.hpp"
#include "tune/space.hpp"

namespace gridloom::tuning {
namespace {

namespace fs = std::filesystem;
using testing::TuningFolder;

std::string sample() { return testing::read_file(GRIDLOOM_TUNING_SAMPLE); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Record record(int number, std::size_t failure_bytes = 0) {
  return {make_key("problem " + std::to_string(number), "caf\xe9"),
          {{.ranks = {2, 3}, .seconds = 1.0 / 3, .failure = std::string(failure_bytes, '\xff')}}};
}

/// All that a reader learns from a text.
std::string meaning(const std::string& text) {
  std::ostringstream all;
  for (const Record& one : read_records(text)) {
    all << ::testing::PrintToString(std::pair(one.key.problem, one.key.hardware)) << std::hexfloat;
    for (const Candidate& c : one.candidates) {
      all << name_of(c) << name_of(c.outcome) << c.seconds << c.spread << c.failure;
    }
  }
  return all.str();
}

std::string complaint(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(TuningFiles, Version1StaysReadable) {
  const std::vector<Record> records = load(GRIDLOOM_TUNING_SAMPLE);
  ASSERT_EQ(records.size(), 1U);
  EXPECT_EQ(records[0].key.problem.at(1), "extents = {64, 64, 64}");
  ASSERT_EQ(records[0].candidates.size(), 2U);
  const Candidate& choice = records[0].candidates[0];
  EXPECT_EQ(name_of(choice), "grid 2x1, mpi/signal, chunks of 65536 bytes");
  EXPECT_EQ(choice.seconds, 0.0007247131775252526);
  EXPECT_EQ(records[0].candidates[1].outcome, Candidate::Outcome::dropped);
}

TEST(TuningFiles, Version1KeepsItsRecordsThroughAnUpdate) {
  const TuningFolder scratch;
  scratch.write(sample());
  Record newer = read_records(sample()).at(0);
  ASSERT_EQ(newer.key.hardware.at(0), "gridloom = 0.1.0");
  newer.key.hardware[0] = "gridloom = 0.2.0";
  store(scratch.file, newer);
  EXPECT_EQ(load(scratch.file).size(), 2U);
  EXPECT_TRUE(meaning(scratch.read()).starts_with(meaning(sample())));
}

TEST(TuningFiles, ABlankOneIsNew) {
  const TuningFolder scratch;
  for (const char* text : {"", "\n", " \t\r\n", "\xef\xbb\xbf", "\xef\xbb\xbf\r\n"}) {
    scratch.write(text);
    EXPECT_TRUE(load(scratch.file).empty());
    store(scratch.file, record(1));
    EXPECT_EQ(load(scratch.file).size(), 1U);
  }
}

TEST(TuningFiles, MayBeReformatted) {
  for (const std::string& text :
       {"\xef\xbb\xbf" + sample(), replaced(sample(), "\n", "\r\n"), replaced(sample(), "\n", ""),
        replaced(sample(), "\"version\": 1", "\"version\": 1.0")}) {
    EXPECT_EQ(meaning(text), meaning(sample()));
  }
}

TEST(TuningFiles, BadOnesAreNamedAndKept) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {sample().substr(0, 500), "not valid JSON"},
      {sample() + "}", "not valid JSON"},
      {"ranks = 2x3\n", "line 1"},
      {sample() + std::string(9, '\0'), "zero bytes"},
      {"[1, 2]", "another kind of file"},
      {R"({"format": "other", "version": 1, "records": []})", "another kind of file"},
      {R"({"format": "gridloom-tuning", "version": 2})", "newer format version 2"},
      {R"({"format": "gridloom-tuning", "version": 1})", "\"records\" is missing"},
      {replaced(sample(), "signal", "barrier"), "record 1 is damaged: the checksum"},
      {replaced(sample(), "\"timed\"", "7"), "\"outcome\" cannot be of type number"},
      {std::string(largest_file, '['), "nested"},
      {std::string(largest_file + 1, ' '), "the limit is 4 MiB"}};
  const TuningFolder scratch;
  for (const auto& [text, cause] : cases) {
    scratch.write(text);
    for (const std::string& message : {complaint([&] { load(scratch.file); }),
                                       complaint([&] { store(scratch.file, record(1)); })}) {
      EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
    EXPECT_TRUE(scratch.read() == text) << cause;
  }
}

TEST(TuningFiles, PipesAndFoldersAreRefusedAtOnce) {
  const TuningFolder scratch;
  ASSERT_EQ(mkfifo(scratch.file.c_str(), 0600), 0);
  const std::string irregular = " is not a regular file";
  EXPECT_EQ(complaint([&] { load(scratch.file); }), scratch.file + irregular);
  EXPECT_EQ(complaint([&] { store(scratch.file, record(1)); }), scratch.file + irregular);
  EXPECT_EQ(complaint([&] { load(scratch.folder); }), scratch.folder + irregular);
}

TEST(TuningFiles, MutantsAreRefusedOrMeanTheSame) {
  const std::string original = sample();
  const std::string expected = meaning(original);
  constexpr std::array words{"[",    "]",     "{", "}",    "\"", "\\",      ",",       "-",
                             "null", "1e999", "0", "1e30", ".5", "\\ud800", "\\u0000", "\xc3"};
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  int refused = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string text = original;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t kind = random() % 5;
      if (kind == 0) text[at] = static_cast<char>(text[at] ^ 1 << random() % 8);
      if (kind == 1) text.erase(at + 1, random() % 40);
      if (kind == 2) text.insert(at, words[random() % words.size()]);
      if (kind == 3) text.insert(at, original.substr(random() % original.size(), 60));
      if (const std::size_t colon = text.find(": ", at); kind == 4 && colon != std::string::npos) {
        text.replace(colon + 2, text.find(',', colon) - colon - 2, words[random() % words.size()]);
      }
    }
    try {
      ASSERT_EQ(meaning(text), expected) << text;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 5000);
  EXPECT_LT(refused, 10'000);
}

TEST(TuningFiles, AnUpdateKeepsAllElse) {
  const TuningFolder scratch;
  const std::string link = scratch.folder + "/link";
  scratch.write("{\"note\": \"mine\"," + sample().substr(1));
  fs::permissions(scratch.file, fs::perms(0640));
  fs::create_symlink(scratch.file, link);
  Record newer = record(1);
  newer.candidates[0].chunk_bytes = 64;
  store(link, record(1));
  store(link, newer);

  const std::vector<Record> records = load(scratch.file);
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[1].candidates[0].chunk_bytes, 64);
  EXPECT_EQ(records[1].candidates[0].seconds, 1.0 / 3);
  EXPECT_NE(scratch.read().find("mine"), std::string::npos);
  EXPECT_EQ(fs::status(scratch.file).permissions(), fs::perms(0640));
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.folder), {}), 2);
}

TEST(TuningFiles, TheOldestRecordsMakeWay) {
  const TuningFolder scratch;
  for (int number = 0; number < 4; ++number) store(scratch.file, record(number, mib));
  EXPECT_EQ(complaint([&] { store(scratch.file, record(9, largest_file)); }),
            "it would be larger than 4 MiB");
  const std::vector<Record> records = load(scratch.file);
  ASSERT_EQ(records.size(), 3U);
  EXPECT_EQ(records[0].key, record(1).key);
}

TEST(TuningFiles, ConcurrentWritersLoseNothingAndReadersSeeWholeFiles) {
  const TuningFolder scratch;
  std::atomic<int> next = 0;
  std::vector<std::jthread> jobs(4);
  for (std::jthread& job : jobs) {
    job = std::jthread([&] {
      for (std::size_t written = 1; written <= 8; ++written) {
        store(scratch.file, record(next++));
        EXPECT_GE(load(scratch.file).size(), written);
      }
    });
  }
  jobs.clear();
  EXPECT_EQ(load(scratch.file).size(), 32U);
}

}  // namespace
}  // namespace gridloom::tuning
