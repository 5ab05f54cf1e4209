#include "helper_text.h"

#include <array>
#include <cstdio>
#include <iomanip>
#include <locale>
#include <sstream>

namespace samples {

std::string formatCount(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string formatQuantity(std::uint64_t count, const std::string& noun) {
  return formatCount(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string formatShape(std::uint64_t rows, std::uint64_t columns) {
  return formatCount(rows) + " x " + formatCount(columns);
}

std::string joinWithCommas(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

std::string formatFigure(double value) {
  const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string formatBytes(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " bytes";
  auto value = static_cast<double>(bytes);
  for (const char* unit : {" KiB", " MiB", " GiB", " TiB"}) {
    value /= 1024;
    if (value < 1024) return formatFigure(value) + unit;
  }
  return formatFigure(value / 1024) + " PiB";
}

std::string formatDuration(double microseconds) {
  if (microseconds < 1e3) return formatFigure(microseconds) + " us";
  if (microseconds < 1e6) return formatFigure(microseconds / 1e3) + " ms";
  return formatFigure(microseconds / 1e6) + " s";
}

std::string wrapText(const std::string& lead, const std::string& text) {
  std::string wrapped;
  std::string line;
  std::istringstream words(text);
  words.imbue(std::locale::classic());  // A locale also says which bytes are spaces.
  for (std::string word; words >> word;) {
    if (!line.empty() && lead.size() + line.size() + 1 + word.size() >= kColumns) {
      wrapped += line + "\n" + std::string(lead.size(), ' ');
      line.clear();
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return lead + wrapped + line + "\n";
}

namespace json {
namespace {

// The length of the multi-byte character that `text` starts with, or 0 if it is malformed. A
// reason can quote a file name, and a file name can hold any bytes.
std::size_t multiByteLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  unsigned point = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    point = point << 6 | (next & 0x3FU);
  }
  const bool overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  return overlong || surrogate || point > 0x10FFFF ? 0 : length;
}

}  // namespace

std::string string(std::string_view text) {
  std::string quoted = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < 0x20) {
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", byte);
      quoted += escape.data();
    } else if (byte < 0x80) {
      if (byte == '"' || byte == '\\') quoted += '\\';
      quoted += text[i];
    } else if (const std::size_t length = multiByteLength(text.substr(i))) {
      quoted += text.substr(i, length);
      i += length - 1;
    } else {
      quoted += "\\ufffd";
    }
  }
  return quoted + "\"";
}

std::string number(double value) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());  // The program's locale may have a decimal comma.
  stream << std::setprecision(15) << value;
  // The text is tested for "nan" and "inf", because -ffast-math lets a compiler assume that the
  // value is neither, and drop std::isfinite and even a test of its bits.
  const std::string text = stream.str();
  return text.find('n') == std::string::npos ? text : "null";
}

std::string boolean(bool value) { return value ? "true" : "false"; }

std::string array(const std::vector<std::string>& values) {
  return "[" + joinWithCommas(values) + "]";
}

std::string object(const Members& members) {
  std::vector<std::string> pairs;
  pairs.reserve(members.size());
  for (const auto& [name, value] : members) pairs.push_back(string(name) + ": " + value);
  return "{" + joinWithCommas(pairs) + "}";
}

}  // namespace json
}  // namespace samples
