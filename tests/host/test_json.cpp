#include <gtest/gtest.h>
#include <regex.h>

#include <cmath>
#include <limits>
#include <random>

#include "helper_text.h"

namespace samples {
namespace {

std::string utf8(unsigned point) {
  if (point < 0x80) return {static_cast<char>(point)};
  const int extra = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>(0xFF80U >> extra | point >> 6 * extra)};
  for (int i = extra - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
  return bytes;
}

bool isCharacter(unsigned point) { return point < 0xD800 || (point > 0xDFFF && point <= 0x10FFFF); }

// Text is UTF-8 if reading it without any check, and encoding it again, gives the same bytes.
bool isUtf8(const std::string& text) {
  std::string again;
  for (std::size_t i = 0; i < text.size();) {
    unsigned point = static_cast<unsigned char>(text[i++]);
    const int extra = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0);
    if (extra > 0) point &= 0x3FU >> extra;
    for (int k = 0; k < extra && i < text.size(); ++k) point = point << 6 | (text[i++] & 0x3F);
    if (isCharacter(point)) again += utf8(point);
  }
  return again == text;
}

// What a strict JSON parser would read. Throws on anything that is not one string.
std::string unquote(const std::string& quoted) {
  if (quoted.at(0) != '"' || !isUtf8(quoted)) throw std::runtime_error("no string: " + quoted);
  std::string text;
  std::size_t i = 1;
  for (; quoted.at(i) != '"'; ++i) {
    if (static_cast<unsigned char>(quoted[i]) < 0x20) throw std::runtime_error("raw control byte");
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (quoted.at(++i) == 'u') {
      text += utf8(std::stoul(quoted.substr(i + 1, 4), nullptr, 16));
      i += 4;
    } else {
      text += std::string("\"\\/\b\f\n\r\t").at(std::string("\"\\/bfnrt").find(quoted[i]));
    }
  }
  if (i + 1 != quoted.size()) throw std::runtime_error("text after the closing quote");
  return text;
}

TEST(Json, EscapesWhatWouldEndAStringOrALine) {
  EXPECT_EQ(json::string(""), R"("")");
  EXPECT_EQ(json::string("a\"b\\c\n"), R"("a\"b\\c\u000a")");
  EXPECT_EQ(json::string(std::string_view("\0", 1)), R"("\u0000")");
  EXPECT_EQ(json::string("; ${X} | <N> é"), "\"; ${X} | <N> é\"");
}

TEST(Json, KeepsTheCharactersAtEachBoundaryOfUtf8) {
  for (const unsigned point : {0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0x10000, 0x10FFFF}) {
    EXPECT_EQ(json::string(utf8(point)), '"' + utf8(point) + '"') << point;
  }
}

TEST(Json, ReplacesEachMalformedByte) {
  // Stray, cut short, overlong in each length, a surrogate, and beyond Unicode.
  for (const std::string bytes : {"\x80", "\xFF", "\xE2\x82", "\xC0\xAF", "\xE0\x9F\xBF",
                                  "\xF0\x8F\xBF\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    std::string expected;
    for (std::size_t i = 0; i < bytes.size(); ++i) expected += "\\ufffd";
    EXPECT_EQ(json::string(bytes), '"' + expected + '"');
    EXPECT_EQ(json::string(bytes + "\""), '"' + expected + "\\\"\"");
  }
}

TEST(Json, NumbersThatItLacksAreNull) {
  EXPECT_EQ(json::number(std::nan("")), "null");
  EXPECT_EQ(json::number(std::numeric_limits<double>::infinity()), "null");
  EXPECT_EQ(json::number(-std::numeric_limits<double>::infinity()), "null");
  EXPECT_EQ(json::number(0.1), "0.1");
  EXPECT_EQ(json::number(8589934592), "8589934592");
}

TEST(Json, ContainersNestAndQuoteTheirKeys) {
  EXPECT_EQ(json::object({}), "{}");
  EXPECT_EQ(json::object({{"a\"", json::array({json::boolean(true), json::boolean(false)})},
                          {"", json::array({})}}),
            R"({"a\"": [true, false], "": []})");
}

TEST(JsonProperty, AnyTextIsReadBackUnchanged) {
  const unsigned limits[] = {0x23, 0x80, 0x800, 0x10000, 0x110000};
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (auto left = random() % 20; left > 0; --left) {
      const unsigned limit = limits[random() % std::size(limits)];
      if (const unsigned point = random() % limit; isCharacter(point)) text += utf8(point);
    }
    ASSERT_EQ(unquote(json::string(text)), text) << "seed " << seed;
  }
}

TEST(JsonProperty, AnyBytesGiveOneValidStringThatKeepsTheirAscii) {
  auto ascii = [](const std::string& text) {
    std::string kept;
    for (const char byte : text) kept.append((byte & 0x80) == 0, byte);
    return kept;
  };
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string bytes(random() % 8, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random() | (random() % 2 << 7));
    const std::string text = unquote(json::string(bytes));
    ASSERT_EQ(ascii(text), ascii(bytes)) << "round " << round;
    ASSERT_EQ(text == bytes, isUtf8(bytes)) << "round " << round;
  }
}

TEST(JsonProperty, NumbersFollowTheGrammarAndKeepFourteenDigits) {
  regex_t grammar;
  ASSERT_EQ(regcomp(&grammar, R"(^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$)", REG_EXTENDED),
            0);
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto digits = static_cast<double>(static_cast<std::int64_t>(random()));
    const double value = std::ldexp(digits, static_cast<int>(random() % 400) - 263);
    const std::string text = json::number(value);
    ASSERT_EQ(regexec(&grammar, text.c_str(), 0, nullptr, 0), 0) << text;
    ASSERT_NEAR(std::stod(text), value, 1e-14 * std::fabs(value));
  }
  regfree(&grammar);
}

}  // namespace
}  // namespace samples
