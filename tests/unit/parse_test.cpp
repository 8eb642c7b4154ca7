// Values as people type them.
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <utility>

#include <gridloom/parse.hpp>

namespace gridloom::detail {
namespace {

using Texts = std::initializer_list<const char*>;
using Causes = std::initializer_list<std::pair<const char*, const char*>>;

/// Each text is refused, by a message that has the name and the cause.
template <class Parse>
void expect_refusals(Parse parse, Causes causes) {
  for (const auto& [text, cause] : causes) {
    try {
      parse("--name", text);
      ADD_FAILURE() << text << " was taken";
    } catch (const Error& error) {
      const std::string message = error.what();
      EXPECT_EQ(error.kind(), ErrorKind::invalid_argument);
      EXPECT_TRUE(message.starts_with("--name") && message.find(cause) != std::string::npos)
          << message;
    }
  }
}

TEST(Parse, Integers) {
  for (const char* text : Texts{"100",
                                "0100",
                                "+100",
                                " 100\r\n",
                                "\"100\"",
                                "'100'\r",
                                "1e2",
                                "1E+2",
                                "1d2",
                                "100.0",
                                "100.",
                                "1_00",
                                "1'00",
                                "10^2",
                                "10**2",
                                "10²",
                                "0x64",
                                "“100”",
                                "\uFEFF100\u00A0",
                                "100 # ranks"}) {
    EXPECT_EQ(parse_integer("n", text), 100) << text;
  }
  EXPECT_EQ(parse_integer("n", "−8", {-8, 8}), -8);
  EXPECT_EQ(parse_integer("n", "-2^2", {-8, 8}), -4);
  expect_refusals(
      [](auto name, auto text) {
        return parse_integer(name, text, {1, 5000});
      },
      {{"", "empty"},
       {"four", "not a number"},
       {"2.5", "whole"},
       {"0", "from 1 to 5000"},
       {"4294967297", "from 1 to 5000"},
       {"1e999", "range"},
       {"nan", "finite"},
       {"1,000", "comma"},
       {"1.000", "point"},
       {"1 000", "left over"},
       {"4k", "1000 or 1024"},
       {"2x", "left over"}});
}

TEST(Parse, Reals) {
  for (const char* text : Texts{"0.25", ".25", "+0.25", "2.5e-1", "2.5D-1", "1/4", "2^-2"}) {
    EXPECT_EQ(parse_real("x", text), 0.25) << text;
  }
  EXPECT_EQ(parse_real("x", "0.0033333333333333335"), 1.0 / 300);
  expect_refusals(parse_real, {{"0,25", "comma"}, {"1/0", "finite"}, {"inf", "finite"}});
}

TEST(Parse, Bytes) {
  for (const char* text : Texts{"67108864", "64M", "64m", "64MB", "64MiB", "64 Mi", "65536k",
                                "0.0625G", "2^26", "67108864 bytes", "0x4000000"}) {
    EXPECT_EQ(parse_bytes("b", text), 67108864) << text;
  }
  EXPECT_EQ(parse_bytes("b", "0.1K"), 102);
  expect_refusals([](auto name, auto text) { return parse_bytes(name, text); },
                  {{"64Mbit", "units"},
                   {"1,5M", "comma"},
                   {"0.5", "whole"},
                   {"2G", "from 0 to"},
                   {"-1K", "from 0 to"},
                   {"M", "not a number"}});
}

TEST(Parse, Times) {
  for (const char* text : Texts{"5400", "5400s", "5400 sec", "90m", "90min", "90 Minutes", "1.5h",
                                "1h30m", "1h 30min", "01:30:00", "0-1:30:00", "5400000ms"}) {
    EXPECT_EQ(parse_time("t", text), 5400) << text;
  }
  EXPECT_EQ(parse_time("t", "1d12h"), 129600);
  EXPECT_EQ(parse_time("t", "300ms"), 0.3);
  EXPECT_EQ(parse_time("t", "250", 1e-6), 250);
  EXPECT_EQ(parse_time("t", "2ms", 1e-6), 2000);
  EXPECT_EQ(parse_time("t", "7µs", 1e-6), 7);
  expect_refusals([](auto name, auto text) { return parse_time(name, text); },
                  {{"10:00", "hours or minutes"},
                   {"-1", "negative"},
                   {"1h30", "needs a unit"},
                   {"3 weeks", "units"},
                   {"0,5s", "comma"}});
}

TEST(Parse, Shapes) {
  for (const char* text :
       Texts{"256x256x256", "256X256X256", "256 x 256 x 256", "256×256×256", "256*256*256", "256^3",
             "256**3", "256³", "256²x256", "256,256,256", "(256, 256, 256)", "[256,256,0256]"}) {
    EXPECT_EQ(parse_shape("s", text), (AxisList<int>{256, 256, 256})) << text;
  }
  EXPECT_EQ(parse_shape("s", "1e3"), AxisList<int>{1000});
  EXPECT_EQ(parse_shape("s", "4,8"), (AxisList<int>{4, 8}));
  expect_refusals(parse_shape, {{"8x0", "from 1 to"},
                                {"0x10", "from 1 to"},
                                {"8x", "missing"},
                                {"2^10", "10 axes"},
                                {"1,024", "comma"},
                                {"1,024x8", "comma"},
                                {"1 024", "write x"},
                                {"(8, 8", "missing"},
                                {"8x2.5", "whole"}});
}

TEST(Parse, ChoicesAndSwitches) {
  const auto choose = [](auto name, auto text) {
    return parse_choice(name, text, {"auto", "device", "in_place"});
  };
  for (const char* text : Texts{"in_place", "in-place", "InPlace", "\"IN PLACE\"\r"}) {
    EXPECT_EQ(choose("c", text), 2) << text;
  }
  EXPECT_EQ(choose("c", "Automatic"), 0);
  EXPECT_EQ(choose("c", "GPU"), 1);
  expect_refusals(choose, {{"cpu", "auto, device, in_place"}, {"in\rx", "in\\x0dx"}});

  for (const char* text : Texts{"1", "ON", "Yes", "True", ".TRUE."}) {
    EXPECT_TRUE(parse_switch("s", text)) << text;
  }
  for (const char* text : Texts{"0", "off", "N", "false\r"}) {
    EXPECT_FALSE(parse_switch("s", text)) << text;
  }
  expect_refusals(parse_switch, {{"2", "neither"}});
}

TEST(Parse, OptionsOfAContext) {
  ContextOptions options;
  for (const auto& [name, text] : Causes{{"memory", "GPU"},
                                         {"transport", "MPI"},
                                         {"timeout", "10min"},
                                         {"threads", "+4"},
                                         {"chunk_bytes", "64M"},
                                         {"mpi_buffers", "in-place"},
                                         {"huge_pages", "off"}}) {
    set_option(options, name, text);
  }
  EXPECT_EQ(options.memory, Memory::device);
  EXPECT_EQ(options.transport, Transport::mpi);
  EXPECT_EQ(options.timeout, 600);
  EXPECT_EQ(options.threads, 4);
  EXPECT_EQ(options.chunk_bytes, 67108864);
  EXPECT_EQ(options.mpi_buffers, MpiBuffers::in_place);
  EXPECT_EQ(options.huge_pages, false);
  set_option(options, "timeout", "None");
  EXPECT_EQ(options.timeout, 0);
  EXPECT_THROW(set_option(options, "timout", "1"), Error);
  EXPECT_THROW(set_option(options, "threads", "257"), Error);
}

}  // namespace
}  // namespace gridloom::detail
