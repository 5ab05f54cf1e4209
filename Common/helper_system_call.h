// What the callers of system calls have in common.
#pragma once

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>
#include <vector>

namespace samples {

template <typename Call>
auto retryIfInterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

template <typename Result>
Result checkSystem(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// Arguments or an environment, as exec and posix_spawn take them. It points into `words`.
inline std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](auto& w) { return w.data(); });
  return pointers;
}

}  // namespace samples
