// A sample's JSON object, and the few values of it that gpuCheck needs.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "words.h"

namespace gpucheck {

struct Result {
  std::string json;  // Well-formed, and on one line.
  std::string sample, status;
  std::string uuid;  // Empty if the sample opened no device.
  int passedChecks = 0;
  int failedChecks = 0;
  std::map<std::string, Words> leftOut;  // The forms that it could not run, by what they need.
};

// Nothing, unless `text` is one whole object of schema 1.
std::optional<Result> readResult(const std::string& text);

}  // namespace gpucheck
