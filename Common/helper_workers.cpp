#include "helper_workers.h"

#ifdef __linux__

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <locale>
#include <mutex>
#include <set>
#include <sstream>

#include "helper_deadline.h"
#include "helper_system_call.h"

namespace samples {
namespace {

constexpr const char* kSocketVariable = "CUDA_SAMPLES_PARENT_SOCKET";
constexpr const char* kThisExecutable = "/proc/self/exe";  // Right however it was started.

struct Dismissal {
  char unused;
};

// The workers not yet reaped. std::quick_exit runs no destructors, so it needs this list.
std::mutex unreapedMutex;
std::set<int> unreaped;

// Once a handler of the program's has reaped a worker, its id may be another process's.
void killIfOurs(int id) {
  siginfo_t unused{};
  if (waitid(P_PID, id, &unused, WEXITED | WNOHANG | WNOWAIT) != 0) return;
  kill(id, SIGKILL);  // Leaves the status alone if the process has already exited.
}

std::optional<int> killAndWait(int id) {
  killIfOurs(id);
  int status = 0;
  if (retryIfInterrupted([&] { return waitpid(id, &status, 0); }) < 0) return std::nullopt;
  return status;
}

void killAllWorkers() {
  const std::lock_guard lock(unreapedMutex);
  for (const int id : unreaped) killIfOurs(id);
  for (const int id : unreaped) killAndWait(id);
  unreaped.clear();
}

// An ignored SIGCHLD, which a program inherits from whoever starts it, throws exit statuses away.
void keepExitStatuses() {
  struct sigaction action{};
  checkSystem(sigaction(SIGCHLD, nullptr, &action), "sigaction");
  if (action.sa_handler != SIG_IGN && (action.sa_flags & SA_NOCLDWAIT) == 0) return;
  if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  checkSystem(sigaction(SIGCHLD, &action, nullptr), "sigaction");
}

// Puts off the program's SIGCHLD handler, which may reap every child and so take the statuses.
// Blocking the signal would only send it to another thread, and CUDA starts several.
class PostponedChildHandler {
 public:
  PostponedChildHandler() {
    checkSystem(sigaction(SIGCHLD, nullptr, &action_), "sigaction");
    if (action_.sa_handler != SIG_DFL) std::signal(SIGCHLD, SIG_DFL);
  }
  PostponedChildHandler(const PostponedChildHandler&) = delete;
  PostponedChildHandler& operator=(const PostponedChildHandler&) = delete;
  ~PostponedChildHandler() {
    if (action_.sa_handler == SIG_DFL) return;
    sigaction(SIGCHLD, &action_, nullptr);
    kill(getpid(), SIGCHLD);  // One of the program's own children may have ended meanwhile.
  }

 private:
  struct sigaction action_{};
};

std::string describeEnd(std::optional<int> status) {
  if (!status) return "ended, and other code in this program took its exit status";
  if (WIFEXITED(*status)) return "exited with code " + std::to_string(WEXITSTATUS(*status));
  return "was killed by signal " + std::to_string(WTERMSIG(*status)) + " (" +
         strsignal(WTERMSIG(*status)) + ")";
}

}  // namespace

const Channel* connectToParent() {
  static const Channel* parent = nullptr;
  const char* number = std::getenv(kSocketVariable);
  if (number == nullptr) return parent;
  Descriptor socket(std::stoi(number));
  unsetenv(kSocketVariable);
  checkSystem(fcntl(socket.get(), F_SETFD, FD_CLOEXEC), kSocketVariable);
  // An end of file is not enough: a worker that waits on the GPU is not reading its socket.
  checkSystem(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
  // Otherwise `top` would call this process "exe".
  prctl(PR_SET_NAME, std::filesystem::read_symlink(kThisExecutable).filename().c_str());
  // Never closed, so that a hang-up tells the parent that this process has ended, exit code and
  // all.
  parent = new Channel(std::move(socket));
  return parent;
}

void waitForDismissal(const Channel& parent) { parent.receive<Dismissal>(); }

int thisProcessId() { return getpid(); }

Workers::Process::Process(const Channel& childEnd, const std::vector<std::string>& arguments) {
  // Unlike the original, the copy stays open across exec.
  const Descriptor inherited(checkSystem(fcntl(childEnd.socket(), F_DUPFD, 3), "fcntl"));
  std::vector<std::string> environment{kSocketVariable + ("=" + std::to_string(inherited.get()))};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    environment.emplace_back(*variable);
  }
  std::vector<std::string> command{std::filesystem::read_symlink(kThisExecutable)};
  command.insert(command.end(), arguments.begin(), arguments.end());

  const std::lock_guard lock(unreapedMutex);
  const int error = posix_spawn(&id_, kThisExecutable, nullptr, nullptr,
                                nullTerminated(command).data(), nullTerminated(environment).data());
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting a worker");
  unreaped.insert(id_);
}

Workers::Process::~Process() { reap(); }

std::optional<int> Workers::Process::reap() const {
  const std::lock_guard lock(unreapedMutex);
  if (unreaped.erase(id_) == 0) return 0;
  return killAndWait(id_);
}

Workers::Workers(int count, std::chrono::milliseconds deadline,
                 const std::vector<std::string>& arguments)
    : deadline_(deadline) {
  static std::once_flag registered;
  std::call_once(registered, [] { std::at_quick_exit(killAllWorkers); });
  keepExitStatuses();
  for (int worker = 0; worker < count; ++worker) {
    auto [parentEnd, childEnd] = Channel::makePair();
    members_.push_back({std::move(parentEnd), Process(childEnd, arguments)});
  }
}

std::string Workers::describe(int worker) const {
  return "worker " + std::to_string(worker) + " (process " + std::to_string(processId(worker)) +
         ")";
}

void Workers::throwSilent(int worker) const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << describe(worker) << " did not answer within "
       << std::chrono::duration<double>(deadline_).count() << " s";
  throw std::runtime_error(text.str());
}

void Workers::throwLost(int worker, std::string lastWords) {
  throwEnded(worker, members_[worker].process.reap(), std::move(lastWords));
}

void Workers::throwEnded(int worker, std::optional<int> status, std::string lastWords) const {
  try {
    while (lastWords.empty()) members_[worker].channel.receivePacket(nullptr);
  } catch (const PeerLost& lost) {
    lastWords = lost.what();
  }
  throw std::runtime_error(describe(worker) + " " +
                           (lastWords.empty() ? describeEnd(status) : "failed: " + lastWords));
}

void Workers::awaitMessage(int worker) {
  // poll reports a hang-up whatever it is asked for, so this watches the others for death alone.
  std::vector<pollfd> sockets;
  sockets.reserve(members_.size());
  for (const Member& member : members_) sockets.push_back({member.channel.socket(), 0, 0});
  sockets[worker].events = POLLIN;
  if (!Deadline(deadline_).waitFor(sockets)) throwSilent(worker);
  for (int other = 0; other < count(); ++other) {
    if ((sockets[other].revents & (POLLHUP | POLLERR)) != 0) throwLost(other);
  }
}

void Workers::join() {
  const PostponedChildHandler postponed;
  for (int worker = 0; worker < count(); ++worker) send(worker, Dismissal{});
  Deadline deadline(deadline_);
  for (int worker = 0; worker < count(); ++worker) {
    std::vector<pollfd> socket{{members_[worker].channel.socket(), 0, 0}};
    if (!deadline.waitFor(socket)) throwSilent(worker);
    const std::optional<int> status = members_[worker].process.reap();
    if (status != 0) throwEnded(worker, status, {});
  }
}

}  // namespace samples

#endif  // __linux__
