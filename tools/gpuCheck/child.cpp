#include "child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string_view>
#include <thread>

#include "helper_multiprocess.h"
#include "interruption.h"

namespace gpucheck {
namespace {

using samples::checkSystem;
using samples::Descriptor;
using samples::nullTerminated;

constexpr std::chrono::milliseconds kTick{10};
constexpr std::chrono::seconds kTimeToDie{10};    // Freeing a large GPU's memory takes seconds.
constexpr std::size_t kMostBytesKept = 1U << 20;  // Of each stream, from its end.
constexpr int kCannotExecute = 126;               // As in a shell.

// Clear of the numbers that the child's streams get, so that giving out one overwrites no other.
Descriptor aboveChildStreams(const Descriptor& original) {
  const int copy = fcntl(original.get(), F_DUPFD_CLOEXEC, kResultDescriptor + 1);
  return Descriptor(checkSystem(copy, "fcntl"));
}

// A pipe from the child, and what has come through it.
struct Stream {
  Stream() {
    std::array<int, 2> ends{};
    checkSystem(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    const Descriptor readEnd(ends[0]);
    const Descriptor writeEnd(ends[1]);
    ours = aboveChildStreams(readEnd);
    theirs = aboveChildStreams(writeEnd);
  }

  bool isOpen() const { return ours.get() >= 0; }

  void readSome() {
    pollfd readable{ours.get(), POLLIN, 0};
    if (poll(&readable, 1, 0) <= 0) return;
    std::array<char, 65536> buffer{};
    const auto count =
        samples::retryIfInterrupted([&] { return read(ours.get(), buffer.data(), buffer.size()); });
    if (count <= 0) {
      ours = Descriptor();
      return;
    }
    text.append(buffer.data(), count);
    if (text.size() > kMostBytesKept) text.erase(0, text.size() - kMostBytesKept);
  }

  Descriptor ours, theirs;
  std::string text;
};

class Child {
 public:
  explicit Child(const std::function<int()>& body) {
    std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, exit statuses are lost.
    const pid_t parent = getpid();
    id_ = checkSystem(fork(), "fork");
    if (id_ == 0) _exit(prepareItself(parent) ? body() : kCannotExecute);
    setpgid(id_, id_);  // Both do it, since either may run first.
    for (Stream& stream : streams_) stream.theirs = Descriptor();
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Only now is it reaped: until then its id, and so its group's, can be no other process's.
  ~Child() {
    killGroup();
    waitpid(id_, nullptr, WNOHANG);
  }

  Ending finish(std::chrono::seconds limit) {
    Ending ending;
    readUntil(limit, [&] { return hasEnded() || interruption() != 0; });
    if (hasEnded()) {
      ending.cause = status_.si_code == CLD_EXITED ? Ending::Cause::kExit : Ending::Cause::kSignal;
      ending.number = status_.si_status;
    } else if (interruption() != 0) {
      ending.cause = Ending::Cause::kInterruption;
    } else {
      ending.cause = Ending::Cause::kDeadline;
      ending.number = static_cast<int>(limit.count());
    }
    // A helper that removes a dead sample's files is in another group, and is spared. It holds the
    // pipes, so their end says that it is done. A container that stopped sooner would kill it.
    killGroup();
    readUntil(kTimeToDie, [&] {
      return hasEnded() &&
             std::none_of(streams_.begin(), streams_.end(), std::mem_fn(&Stream::isOpen));
    });
    ending.unkillable = !hasEnded();
    ending.output = std::move(streams_[0].text);
    ending.errors = std::move(streams_[1].text);
    ending.result = std::move(streams_[2].text);
    return ending;
  }

 private:
  bool prepareItself(pid_t parent) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent &&  // Or it died before that call.
           dup2(streams_[0].theirs.get(), STDOUT_FILENO) >= 0 &&
           dup2(streams_[1].theirs.get(), STDERR_FILENO) >= 0 &&
           dup2(streams_[2].theirs.get(), kResultDescriptor) >= 0;
  }

  void killGroup() const { kill(-id_, SIGKILL); }

  bool hasEnded() {
    if (status_.si_pid == 0) {
      checkSystem(waitid(P_PID, id_, &status_, WEXITED | WNOHANG | WNOWAIT), "waitid");
    }
    return status_.si_pid != 0;
  }

  // It looks once a tick, since a child's exit cannot be polled for before Linux 5.3. Counting the
  // ticks leaves out time spent stopped, and no flood of output can put off the limit.
  void readUntil(std::chrono::seconds limit, const std::function<bool()>& done) {
    for (auto ticks = limit / kTick; ticks > 0 && !done(); --ticks) {
      std::this_thread::sleep_for(kTick);
      for (Stream& stream : streams_) stream.readSome();
    }
  }

  std::array<Stream, 3> streams_;
  pid_t id_ = 0;
  siginfo_t status_{};
};

std::string lastLine(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace

std::string Ending::describe() const {
  std::string text = "was interrupted";
  if (cause == Cause::kExit) text = "exited with code " + std::to_string(number);
  if (cause == Cause::kSignal) text = "was killed by " + describeSignal(number);
  if (cause == Cause::kDeadline) text = "did not end within " + std::to_string(number) + " s";
  if (unkillable) text += ", and could not be killed";
  const std::string complaint = lastLine(errors).substr(0, 500);
  return complaint.empty() ? text : text + ": " + complaint;
}

std::string Ending::verdict(const std::string& word) const {
  const std::string line = lastLine(output);
  return line.rfind(word + ": ", 0) == 0 ? line.substr(word.size() + 2) : "";
}

Ending runFunction(const std::function<int()>& body, std::chrono::seconds limit) {
  return Child(body).finish(limit);
}

Ending runProgram(std::vector<std::string> command, const std::string& variable,
                  const std::string& value, std::chrono::seconds limit) {
  std::vector<std::string> environment{variable + "=" + value};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).rfind(variable + "=", 0) != 0) environment.emplace_back(*entry);
  }
  const std::vector<char*> arguments = nullTerminated(command);
  const std::vector<char*> variables = nullTerminated(environment);
  auto execute = [&] {
    execve(arguments[0], arguments.data(), variables.data());
    constexpr std::string_view kComplaint = "the system cannot execute this file\n";
    [[maybe_unused]] const auto ignored =
        write(STDERR_FILENO, kComplaint.data(), kComplaint.size());
    return kCannotExecute;
  };
  return runFunction(execute, limit);
}

}  // namespace gpucheck
