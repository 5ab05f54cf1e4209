#include "child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace {

constexpr unsigned kSecondsAllowed = 60;

std::string readAndClose(std::FILE* file) {
  std::string text;
  std::fseek(file, 0, SEEK_SET);
  for (int byte = std::fgetc(file); byte != EOF; byte = std::fgetc(file)) {
    text += static_cast<char>(byte);
  }
  std::fclose(file);
  return text;
}

std::FILE* temporaryFile() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), "tmpfile");
  return file;
}

// noexcept, so that an exception terminates the child as it would a real main, and never reaches
// the child's copy of GoogleTest.
[[noreturn]] void beChild(const std::function<int()>& body) noexcept {
  alarm(kSecondsAllowed);
  unsetenv("CUDA_SAMPLES_STRICT");
  const int code = body();
  std::fflush(nullptr);
  _exit(code);
}

}  // namespace

bool operator==(const Outcome& left, const Outcome& right) {
  return left.code == right.code && left.out == right.out && left.err == right.err;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit code " << outcome.code << "\nstdout: " << outcome.out
                << "\nstderr: " << outcome.err;
}

Outcome runInChild(const std::function<int()>& body) {
  std::FILE* out = temporaryFile();
  std::FILE* err = temporaryFile();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(err), STDERR_FILENO);
    beChild(body);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    throw std::system_error(errno, std::generic_category(), "running a child");
  }
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return {code, readAndClose(out), readAndClose(err)};
}

Outcome outcomeOf(const std::function<void()>& body) {
  return runInChild([&] {
    body();
    return 0;
  });
}
