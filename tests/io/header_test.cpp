#include "io/header.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

#include "header_fuzzer.hpp"
#include "npy_bytes.hpp"

namespace gridloom::testing {
namespace {

void expect_refused(const std::string& bytes, const std::string& words) {
  try {
    io::parse_header(bytes);
    ADD_FAILURE() << "accepted, though it should say: " << words;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

std::string header_with(const std::string& descr, const std::string& shape) {
  return npy_header(npy_dictionary(descr, false, shape));
}

TEST(NpyHeader, ReadsEverySpellingAndVersion) {
  for (const char* dictionary : {
           "{'descr': '>i2', 'fortran_order': True, 'shape': (3, 40), }",
           R"({"shape":(3,40,),"fortran_order":True,"descr":">i2"})",
           "{u'descr': u'>i2', u'fortran_order': True, u'shape': (3L, 40L)}",
           " {\r\n\t'descr' : '>i2' ,\n 'fortran_order' : True , 'shape' : ( 3 , 40 ) }",
       }) {
    for (const int version : {1, 2, 3}) {
      const std::string bytes = npy_header(dictionary, version);
      const io::Header header = io::parse_header(bytes + "data");
      EXPECT_TRUE(header.info.extents == Extents({3, 40})) << dictionary;
      EXPECT_EQ(header.info.type, ElementType::int16);
      EXPECT_EQ(header.info.order, FileOrder::fortran);
      EXPECT_TRUE(header.swapped);
      EXPECT_EQ(header.data_offset, std::ssize(bytes));
      EXPECT_EQ(header.data_bytes, 240);
    }
  }
  EXPECT_EQ(io::parse_header(header_with("f8", "()")).data_bytes, 8);
  EXPECT_EQ(io::parse_header(header_with("=f8", "(4, 0)")).data_bytes, 0);
}

// The names are those that numpy.dtype takes.
TEST(NpyHeader, ReadsNumPysNamesOfTypes) {
  using enum ElementType;
  const std::initializer_list<std::pair<const char*, ElementType>> names{
      {"<d", float64},    {"d", float64},    {"float64", float64}, {"double", float64},
      {"float", float64}, {"|f8", float64},  {"<f08", float64},    {"=f", float32},
      {"<e", float16},    {"<F", complex64}, {"D", complex128},    {"complex", complex128},
      {"|?", boolean},    {"b1", boolean},   {"b", int8},          {"<u1", uint8},
      {"<h", int16},      {"<i", int32},     {"<I", uint32},       {"<l", int64},
      {"int", int64},     {"<Q", uint64}};
  for (const auto& [descr, type] : names) {
    const io::Header header = io::parse_header(header_with(descr, "(2,)"));
    EXPECT_TRUE(header.info.type == type && !header.swapped) << descr;
  }
  EXPECT_TRUE(io::parse_header(header_with(">d", "(2,)")).swapped);
}

TEST(NpyHeader, AWrongLengthIsRefused) {
  std::string bytes = header_with("<f8", "(2, 3)") + std::string(48, ' ');
  const char right = bytes[8];
  for (char length = 0; length < 127; ++length) {
    bytes[8] = length;
    if (length != right) expect_refused(bytes, "its stated length is wrong");
  }
}

TEST(NpyHeader, RefusesWithTheCause) {
  const std::string good = header_with("<f8", "(2, 3)");
  for (std::size_t size = 0; size < good.size(); ++size) {
    expect_refused(good.substr(0, size), "truncated");
  }
  expect_refused("x,y\n1,2\n", "not a .npy file");
  expect_refused("PK\3\4", ".npz");
  expect_refused(npy_header("{}", 4), "version 4.0");
  expect_refused(npy_header("{'descr': '<f8', 'shape': (2,)}"), "lacks");
  expect_refused(npy_header("{'shape': (2,), 'shape': (3,)}"), "repeated");
  expect_refused(npy_header("{'descr': [('a', '<f8')]}"), "structured");
  expect_refused(npy_header("{'fortran_order': 1}"), "True or False");
  expect_refused(npy_header(npy_dictionary("<f8", false, "(2,)") + "x"), "nothing more");
  for (const char* descr : {"|O", "<U3", "<f16", "<M8[s]", "<", "", "g", "c", "u", "d d", "f8x"}) {
    expect_refused(header_with(descr, "(2,)"), std::string("type \"") + descr + '"');
  }
  for (const char* shape : {"(-1,)", "(9223372036854775808,)", "(,)", "((2,),)"}) {
    expect_refused(header_with("<f8", shape), "a size from 0");
  }
  expect_refused(header_with("<f8", "(2.5,)"), "damaged");
  expect_refused(header_with("<f8", "(1, 1, 1, 1, 1, 1)"), "more than 5 axes");
  expect_refused(header_with("<f8", "(4294967296, 4294967296)"), "2^62");
}

TEST(NpyHeader, TheLimitIsExactAndNeedsOnlyThePreamble) {
  std::string dictionary = npy_dictionary("<f8", false, "(2,)");
  dictionary.resize(10000, ' ');
  dictionary.back() = '\n';
  const std::string start = npy_header("", 2).substr(0, 8);
  EXPECT_EQ(io::parse_header(start + std::string{0x10, 0x27, 0, 0} + dictionary).data_bytes, 16);
  expect_refused(start + std::string{0x11, 0x27, 0, 0}, "10001 bytes, and the limit is 10000");
  expect_refused(start + "\xff\xff\xff\xff", "4294967295 bytes");
}

TEST(NpyHeader, SurvivesMutations) {
  const std::array<std::string, 12> tokens{"'", "(", ")",    ",",   "{",          "}",
                                           "[", "-", "True", "c16", "4294967296", "1, 0, "};
  std::mt19937 random(1600);
  const auto mutate = [&](std::string& text) {
    const std::size_t at = random() % (text.size() + 1);
    const auto how = random() % 4;
    text.replace(at, how == 0 ? 0 : random() % 4,
                 how < 2 ? tokens[random() % tokens.size()]
                         : std::string(how - 2, static_cast<char>(random())));
  };

  constexpr int trials = 30000;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string dictionary = npy_dictionary(trial % 2 == 0 ? "<f8" : ">u2", false, "(7, 11, 13)");
    for (int i = 0; i < trial % 4; ++i) mutate(dictionary);
    std::string bytes = npy_header(dictionary, 1 + trial % 3);
    if (trial % 4 == 0) mutate(bytes);
    const std::vector<char> exact(bytes.begin(), bytes.end());  // So a sanitizer sees an overrun.
    accepted += probe_header({exact.data(), exact.size()}) ? 1 : 0;
  }
  EXPECT_GT(accepted, trials / 50);
  EXPECT_LT(accepted, trials / 2);
}

}  // namespace
}  // namespace gridloom::testing
