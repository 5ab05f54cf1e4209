// Writes JSON. Each function returns one complete value, and the containers take such values.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace samples::json {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string string(std::string_view text);  // Bytes that are not UTF-8 become U+FFFD.
std::string number(double value);           // null for a NaN or an infinity.
std::string boolean(bool value);
std::string array(const std::vector<std::string>& values);
std::string object(const Members& members);

}  // namespace samples::json
