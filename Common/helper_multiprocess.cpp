#include "helper_multiprocess.h"

#ifdef __linux__

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <locale>
#include <mutex>
#include <set>
#include <sstream>
#include <system_error>

namespace samples {

// ---- System calls and descriptors ----

int checkSystem(long result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return static_cast<int>(result);
}

std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](auto& w) { return w.data(); });
  return pointers;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

// A new descriptor gets the lowest free number. If the program was started with standard output
// closed, that is 1, and whatever it prints would go into our socket or memory. This moves such a
// descriptor to 3 or higher, and returns any other as it is.
static Descriptor aboveStandardStreams(Descriptor descriptor) {
  if (descriptor.get() < 0 || descriptor.get() > STDERR_FILENO) return descriptor;
  const int copy = fcntl(descriptor.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return Descriptor(checkSystem(copy, "fcntl"));
}

// ---- Messages ----

namespace {

constexpr std::size_t kLargestPacket = 4096;

// A packet and room for one descriptor, in the shape that sendmsg and recvmsg take.
struct Envelope {
  explicit Envelope(std::string& packet) : contents{packet.data(), packet.size()} {
    header.msg_iov = &contents;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  iovec contents;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

std::pair<Channel, Channel> Channel::makePair() {
  // Unlike a stream, a packet socket delivers each message whole or not at all.
  std::array<int, 2> ends{};
  checkSystem(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  Descriptor first(ends[0]), second(ends[1]);
  return {Channel(aboveStandardStreams(std::move(first))),
          Channel(aboveStandardStreams(std::move(second)))};
}

void Channel::sendPacket(Kind kind, const void* data, std::size_t size, int descriptor) const {
  if (size >= kLargestPacket) throw std::runtime_error("a message is too large to send");
  std::string packet = static_cast<char>(kind) + std::string(static_cast<const char*>(data), size);
  Envelope envelope(packet);
  if (descriptor >= 0) {
    cmsghdr* attachment = CMSG_FIRSTHDR(&envelope.header);
    attachment->cmsg_level = SOL_SOCKET;
    attachment->cmsg_type = SCM_RIGHTS;
    attachment->cmsg_len = CMSG_LEN(sizeof descriptor);
    std::memcpy(CMSG_DATA(attachment), &descriptor, sizeof descriptor);
  } else {
    envelope.header.msg_controllen = 0;
  }
  const auto sent = sendmsg(socket(), &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent < 0 && (errno == EPIPE || errno == ECONNRESET)) throw PeerLost("");
  checkSystem(sent, "sendmsg");
}

void Channel::sendFailure(const std::string& reason) const {
  try {
    sendPacket(Kind::Failure, reason.data(), std::min(reason.size(), kLargestPacket - 1), -1);
  } catch (const std::runtime_error&) {
    return;  // Nobody is left to tell.
  }
}

std::string Channel::receivePacket(Descriptor* descriptor) const {
  std::string packet(kLargestPacket, '\0');
  Envelope envelope(packet);
  auto receiveOnce = [&] { return recvmsg(socket(), &envelope.header, MSG_CMSG_CLOEXEC); };
  auto size = retryIfInterrupted(receiveOnce);
  // A peer that closes with messages unread causes one reset. Its last words lie behind that.
  if (size < 0 && errno == ECONNRESET) size = retryIfInterrupted(receiveOnce);
  if (size == 0 || (size < 0 && errno == ECONNRESET)) throw PeerLost("");
  packet.resize(checkSystem(size, "recvmsg"));

  int number = -1;
  if (const cmsghdr* attachment = CMSG_FIRSTHDR(&envelope.header)) {
    std::memcpy(&number, CMSG_DATA(attachment), sizeof number);
  }
  Descriptor attached(number);
  if (static_cast<Kind>(packet[0]) == Kind::Failure) throw PeerLost(packet.substr(1));
  if (descriptor != nullptr) {
    if (number < 0) throw std::runtime_error("a message arrived without its descriptor");
    *descriptor = aboveStandardStreams(std::move(attached));
  }
  return packet.substr(1);
}

void Channel::receiveMessage(void* data, std::size_t size, Descriptor* descriptor) const {
  const std::string message = receivePacket(descriptor);
  if (message.size() != size) {
    throw std::runtime_error("expected a message of " + std::to_string(size) + " bytes, not " +
                             std::to_string(message.size()));
  }
  std::memcpy(data, message.data(), size);
}

// ---- Shared memory ----

namespace {

// To the kernel this memory is a file, and growing a file past the limit ends a process by SIGXFSZ.
void requireWithinFileSizeLimit(std::size_t bytes) {
  rlimit limit{};
  checkSystem(getrlimit(RLIMIT_FSIZE, &limit), "getrlimit");
  if (limit.rlim_cur == RLIM_INFINITY || bytes <= limit.rlim_cur) return;
  throw std::system_error(EFBIG, std::generic_category(),
                          "shared memory of " + std::to_string(bytes) +
                              " bytes is over the file size limit (ulimit -f) of " +
                              std::to_string(limit.rlim_cur) + " bytes");
}

Descriptor createMemoryFile(std::size_t bytes) {
  requireWithinFileSizeLimit(bytes);
  Descriptor file(checkSystem(memfd_create("shared-memory", MFD_CLOEXEC), "memfd_create"));
  checkSystem(ftruncate(file.get(), static_cast<off_t>(bytes)), "ftruncate");
  return aboveStandardStreams(std::move(file));
}

}  // namespace

SharedMemory::SharedMemory(std::size_t bytes) : SharedMemory(createMemoryFile(bytes), bytes) {}

SharedMemory::SharedMemory(Descriptor descriptor, std::size_t bytes)
    : descriptor_(std::move(descriptor)),
      bytes_(bytes),
      data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), 0)) {
  if (data_ == MAP_FAILED) checkSystem(-1, "mmap");
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_); }

// ---- Workers ----

namespace {

using std::chrono::milliseconds;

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

// A limit on waiting that leaves out the time for which this process was stopped.
class Deadline {
 public:
  explicit Deadline(milliseconds limit) : limit_(std::max(limit, milliseconds(0))) {}

  // Polls until something happens, or returns false once all the waits together reach the limit.
  // Every clock runs on through Ctrl-Z or a frozen cgroup, and the second sends no signal. So the
  // wait is cut into slices, and a slice counts for no more than was asked, however long it took.
  bool waitFor(std::vector<pollfd>& sockets) {
    const milliseconds longestSlice = std::clamp(limit_ / 20, milliseconds(1), milliseconds(100));
    do {
      const milliseconds slice = std::min(left(), longestSlice);
      const auto start = Clock::now();
      const int ready = poll(sockets.data(), sockets.size(), static_cast<int>(slice.count()));
      if (ready < 0 && errno != EINTR) checkSystem(ready, "poll");
      waited_ += std::min<Clock::duration>(Clock::now() - start, slice);
      if (ready > 0) return true;
    } while (left() > milliseconds(0));
    return false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  milliseconds left() const { return limit_ - std::chrono::floor<milliseconds>(waited_); }

  milliseconds limit_;
  // Counted up: the limit, or the time at which it is reached, may not fit in the clock's units.
  Clock::duration waited_{};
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
