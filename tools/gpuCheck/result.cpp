#include "result.h"

#include "json_scanner.h"

namespace gpucheck {

std::optional<Result> readResult(const std::string& text) {
  Result result;
  std::string schema;
  Words forms, needs;
  const bool wellFormed = scanJson(text, [&](const std::string& path, const std::string& value) {
    if (path == "/schema") schema = value;
    if (path == "/sample") result.sample = value;
    if (path == "/status") result.status = value;
    if (path == "/device/uuid") result.uuid = value;
    if (path == "/checks/*/passed") ++(value == "true" ? result.passedChecks : result.failedChecks);
    if (path == "/left_out/*/name") forms.push_back(value);
    if (path == "/left_out/*/needs") needs.push_back(value);
  });
  if (!wellFormed || schema != "1" || forms.size() != needs.size()) return std::nullopt;
  for (std::size_t i = 0; i < forms.size(); ++i) result.leftOut[needs[i]].push_back(forms[i]);
  // JSON has line ends only between its values, so they can go. A report stays one line.
  for (const char letter : text) {
    if (letter != '\n' && letter != '\r') result.json += letter;
  }
  return result;
}

}  // namespace gpucheck
