#include "helper_multiprocess.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>
#include <sstream>
#include <system_error>

namespace samples {
namespace {

constexpr const char* kSocketVariable = "CUDA_SAMPLES_PARENT_SOCKET";
constexpr const char* kThisExecutable = "/proc/self/exe";  // Right however it was started.
constexpr std::size_t kLargestPacket = 4096;

using Clock = std::chrono::steady_clock;

struct Dismissal {
  char unused;
};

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

// Returns false if nothing has happened by the deadline.
bool pollUntil(std::vector<pollfd>& sockets, Clock::time_point deadline) {
  const int ready = retryIfInterrupted([&] {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    return poll(sockets.data(), sockets.size(), std::max(0, static_cast<int>(left.count())));
  });
  return checkSystem(ready, "poll") > 0;
}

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

// The workers not yet reaped. std::quick_exit runs no destructors, so it needs this list.
std::mutex unreapedMutex;
std::set<int> unreaped;

int killAndWait(int id) {
  kill(id, SIGKILL);  // Leaves the status alone if the process has already exited.
  int status = 0;
  retryIfInterrupted([&] { return waitpid(id, &status, 0); });
  return status;
}

void killAllWorkers() {
  const std::lock_guard lock(unreapedMutex);
  for (const int id : unreaped) kill(id, SIGKILL);
  for (const int id : unreaped) killAndWait(id);
  unreaped.clear();
}

std::string describeEnd(int status) {
  if (WIFEXITED(status)) return "exited with code " + std::to_string(WEXITSTATUS(status));
  return "was killed by signal " + std::to_string(WTERMSIG(status)) + " (" +
         strsignal(WTERMSIG(status)) + ")";
}

std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](auto& w) { return w.data(); });
  return pointers;
}

Descriptor createMemoryFile(std::size_t bytes) {
  Descriptor file(checkSystem(memfd_create("shared-memory", MFD_CLOEXEC), "memfd_create"));
  checkSystem(ftruncate(file.get(), static_cast<off_t>(bytes)), "ftruncate");
  return file;
}

std::set<std::string> filesMatching(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::set<std::string> names(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return names;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

SharedMemory::SharedMemory(std::size_t bytes) : SharedMemory(createMemoryFile(bytes), bytes) {}

SharedMemory::SharedMemory(Descriptor descriptor, std::size_t bytes)
    : descriptor_(std::move(descriptor)),
      bytes_(bytes),
      data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), 0)) {
  if (data_ == MAP_FAILED) checkSystem(-1, "mmap");
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_); }

std::pair<Channel, Channel> Channel::makePair() {
  // Unlike a stream, a packet socket delivers each message whole or not at all.
  std::array<int, 2> ends{};
  checkSystem(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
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
    *descriptor = std::move(attached);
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

FileSweeper::FileSweeper(const std::string& pattern) {
  const std::set<std::string> notOurs = filesMatching(pattern);
  std::array<int, 2> ends{};
  checkSystem(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  lifeline_ = Descriptor(ends[0]);
  const Descriptor childEnd(ends[1]);
  child_ = checkSystem(fork(), "fork");
  if (child_ != 0) {
    setpgid(child_, child_);  // Out of reach of Ctrl-C, which goes to the whole group.
    return;
  }
  close(lifeline_.get());
  char unused = 0;
  retryIfInterrupted([&] { return read(childEnd.get(), &unused, 1); });  // Until the end of file.
  for (const std::string& name : filesMatching(pattern)) {
    if (notOurs.count(name) == 0) unlink(name.c_str());
  }
  _exit(EXIT_SUCCESS);
}

FileSweeper::~FileSweeper() {
  shutdown(lifeline_.get(), SHUT_WR);
  retryIfInterrupted([&] { return waitpid(child_, nullptr, 0); });
}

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

int Workers::Process::reap() const {
  const std::lock_guard lock(unreapedMutex);
  return unreaped.erase(id_) == 0 ? 0 : killAndWait(id_);
}

Workers::Workers(int count, std::chrono::milliseconds deadline,
                 const std::vector<std::string>& arguments)
    : deadline_(deadline) {
  static std::once_flag registered;
  std::call_once(registered, [] { std::at_quick_exit(killAllWorkers); });
  // If whoever started us ignores this signal, so do we, and exit statuses would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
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
  text << describe(worker) << " did not answer within "
       << std::chrono::duration<double>(deadline_).count() << " s";
  throw std::runtime_error(text.str());
}

void Workers::throwLost(int worker, std::string lastWords) {
  throwEnded(worker, members_[worker].process.reap(), std::move(lastWords));
}

void Workers::throwEnded(int worker, int status, std::string lastWords) const {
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
  if (!pollUntil(sockets, Clock::now() + deadline_)) throwSilent(worker);
  for (int other = 0; other < count(); ++other) {
    if ((sockets[other].revents & (POLLHUP | POLLERR)) != 0) throwLost(other);
  }
}

void Workers::join() {
  for (int worker = 0; worker < count(); ++worker) send(worker, Dismissal{});
  const auto deadline = Clock::now() + deadline_;
  for (int worker = 0; worker < count(); ++worker) {
    std::vector<pollfd> socket{{members_[worker].channel.socket(), 0, 0}};
    if (!pollUntil(socket, deadline)) throwSilent(worker);
    const int status = members_[worker].process.reap();
    if (status != 0) throwEnded(worker, status, {});
  }
}

}  // namespace samples
