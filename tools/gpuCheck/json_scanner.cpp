#include "json_scanner.h"

#include <algorithm>
#include <charconv>

#include "helper_text.h"

namespace gpucheck {
namespace {

constexpr int kDeepest = 32;  // Far beyond any result, and within what every reader takes.

// The JSON writer replaces whatever is not UTF-8, and leaves other bytes above ASCII alone.
bool isUtf8(std::string_view text) {
  std::string masked(text);
  auto isAscii = [](unsigned char byte) { return byte < 0x80; };
  std::replace_if(masked.begin(), masked.end(), isAscii, ' ');
  return samples::json::string(masked) == '"' + masked + '"';
}

// Each function takes its piece from the front of the text, and returns false if it is not there.
class Scanner {
 public:
  Scanner(std::string_view text, const JsonVisitor& visit) : rest_(text), visit_(visit) {}

  bool document() { return value("", 0) && rest_.empty(); }

 private:
  bool take(std::string_view word) {
    if (rest_.substr(0, word.size()) != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool takeAllOf(std::string_view letters) {
    const std::size_t count = std::min(rest_.find_first_not_of(letters), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }

  void skipSpace() { takeAllOf(" \t\r\n"); }
  bool digits() { return takeAllOf("0123456789"); }

  bool number() {
    take("-");
    if (!take("0") && !digits()) return false;
    if (take(".") && !digits()) return false;
    if (!take("e") && !take("E")) return true;
    if (!take("+")) take("-");
    return digits();
  }

  // What follows a backslash. Samples escape nothing above ASCII but U+FFFD, so all become that.
  bool escape(std::string& text) {
    constexpr std::string_view kWritten = "\"\\/bfnrt";
    constexpr std::string_view kMeant = "\"\\/\b\f\n\r\t";
    for (std::size_t i = 0; i < kWritten.size(); ++i) {
      if (!take(kWritten.substr(i, 1))) continue;
      text += kMeant[i];
      return true;
    }
    if (!take("u") || rest_.size() < 4) return false;
    unsigned point = 0;
    const char* end = rest_.data() + 4;
    if (std::from_chars(rest_.data(), end, point, 16).ptr != end) return false;
    rest_.remove_prefix(4);
    text += point < 0x80 ? std::string(1, static_cast<char>(point)) : "\xEF\xBF\xBD";
    return true;
  }

  // What follows an opening quote.
  bool string(std::string& text) {
    while (!take("\"")) {
      if (rest_.empty() || static_cast<unsigned char>(rest_[0]) < ' ') return false;
      if (take("\\")) {
        if (!escape(text)) return false;
      } else {
        text += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return true;
  }

  bool scalar(const std::string& path) {
    const std::string_view start = rest_;
    std::string text;
    if (take("\"")) {
      if (!string(text)) return false;
    } else {
      if (!take("true") && !take("false") && !take("null") && !number()) return false;
      text = start.substr(0, start.size() - rest_.size());
    }
    visit_(path, text);
    return true;
  }

  bool member(const std::string& path, int depth) {
    std::string name;
    skipSpace();
    if (!take("\"") || !string(name)) return false;
    skipSpace();
    return take(":") && value(path + "/" + name, depth);
  }

  bool list(std::string_view closing, const std::function<bool()>& item) {
    skipSpace();
    if (take(closing)) return true;
    while (item()) {
      if (!take(",")) return take(closing);
    }
    return false;
  }

  bool value(const std::string& path, int depth) {
    if (depth > kDeepest) return false;
    skipSpace();
    const bool whole = take("{")   ? list("}", [&] { return member(path, depth + 1); })
                       : take("[") ? list("]", [&] { return value(path + "/*", depth + 1); })
                                   : scalar(path);
    skipSpace();
    return whole;
  }

  std::string_view rest_;
  const JsonVisitor& visit_;
};

}  // namespace

bool scanJson(std::string_view text, const JsonVisitor& visit) {
  return isUtf8(text) && Scanner(text, visit).document();
}

}  // namespace gpucheck
