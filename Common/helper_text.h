// Numbers and sentences as text, for people and as JSON. They are the same in every locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace samples {

std::string formatCount(std::uint64_t count);     // 10,000,019
std::string formatBytes(std::uint64_t bytes);     // 38.1 MiB
std::string formatDuration(double microseconds);  // 1.83 ms
std::string formatFigure(double value);           // Three significant digits, and no exponent.

std::string formatQuantity(std::uint64_t count, const std::string& noun);  // 1 task, 2 tasks
std::string formatShape(std::uint64_t rows, std::uint64_t columns);        // 1,024 x 768

std::string joinWithCommas(const std::vector<std::string>& words);

constexpr std::size_t kColumns = 80;

// Breaks `text` at spaces to fit kColumns. The first line follows `lead`; the rest line up.
std::string wrapText(const std::string& lead, const std::string& text);

// Each function returns one complete value, and the containers take such values.
namespace json {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string string(std::string_view text);  // Bytes that are not UTF-8 become U+FFFD.
std::string number(double value);           // null for a NaN or an infinity.
std::string boolean(bool value);
std::string array(const std::vector<std::string>& values);
std::string object(const Members& members);

}  // namespace json
}  // namespace samples
