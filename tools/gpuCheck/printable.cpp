#include "printable.h"

#include "helper_text.h"

namespace gpucheck {
namespace {

// The length of the character that `text` starts with, or 0 if it is not one to show.
std::size_t printableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7F) || lead == '\t' || lead == '\n' ? 1 : 0;
  const std::string character(text.substr(0, lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2));
  // The JSON writer replaces whatever is not UTF-8, and leaves the rest alone.
  const bool wellFormed = samples::json::string(character) == '"' + character + '"';
  const bool control = character < "\xC2\xA0";
  const bool barredFromXml = character == "\xEF\xBF\xBE" || character == "\xEF\xBF\xBF";
  return wellFormed && !control && !barredFromXml ? character.size() : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printableLength(text);
    shown += length == 0 ? "?" : text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return shown;
}

}  // namespace gpucheck
