// Worker processes, and messages between them and their parent. Linux only; no CUDA.
//
// Nothing here has a name in the file system and nothing spins: a dead peer is an end of file, and
// the kernel reclaims every socket and mapping however the processes end. Errors are thrown as
// std::runtime_error.
#pragma once

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace samples {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// The peer closed its end or died; what() is the failure that it reported, or empty.
struct PeerLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One end of a socket pair. A message is one plain struct, with at most one descriptor beside it.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> makePair();

  // The receiver gets its own copy of `descriptor`. Never waits: the peer must keep reading.
  template <typename Message>
  void send(const Message& message, int descriptor = -1) const {
    static_assert(std::is_trivially_copyable_v<Message>);
    sendPacket(Kind::Message, &message, sizeof message, descriptor);
  }

  // Waits for the next message, which must be of this size.
  template <typename Message>
  Message receive(Descriptor* descriptor = nullptr) const {
    static_assert(std::is_trivially_copyable_v<Message>);
    Message message{};
    receiveMessage(&message, sizeof message, descriptor);
    return message;
  }

  // Last words, which the peer's receive() throws as PeerLost. Does nothing if the peer is gone.
  void sendFailure(const std::string& reason) const;

  int socket() const { return socket_.get(); }

 private:
  friend class Workers;
  enum class Kind : char { Message, Failure };

  void sendPacket(Kind kind, const void* data, std::size_t size, int descriptor) const;
  std::string receivePacket(Descriptor* descriptor) const;
  void receiveMessage(void* data, std::size_t size, Descriptor* descriptor) const;

  Descriptor socket_;
};

// Host memory that another process can map, once it has been sent the descriptor.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t bytes);
  SharedMemory(Descriptor descriptor, std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* data() const { return data_; }
  int descriptor() const { return descriptor_.get(); }

 private:
  Descriptor descriptor_;
  std::size_t bytes_;
  void* data_;
};

// In a process that Workers started, the channel to its parent; in any other, null. From this
// call on, the worker is killed if the parent dies.
const Channel* connectToParent();

// Starts this executable again `count` times. A fork alone would not do: the child of a process
// that has used CUDA cannot use it. Any worker that dies, reports a failure, or stays silent past
// the deadline makes the parent's next wait throw an error that names it. Workers still running
// are killed and reaped by the destructor, or by std::quick_exit. Use from the main thread.
//
// The deadline may be of any length, and time for which the parent is stopped does not count.
//
// Workers needs its children's exit statuses. So if SIGCHLD is ignored, or has SA_NOCLDWAIT, that
// is undone for good. A handler stays, but during join() its call is put off until the end.
class Workers {
 public:
  Workers(int count, std::chrono::milliseconds deadline,
          const std::vector<std::string>& arguments = {});
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  int count() const { return static_cast<int>(members_.size()); }
  int processId(int worker) const { return members_[worker].process.id(); }

  template <typename Message>
  void send(int worker, const Message& message, int descriptor = -1) {
    try {
      members_[worker].channel.send(message, descriptor);
    } catch (const PeerLost&) {
      throwLost(worker);
    }
  }

  template <typename Message>
  Message receive(int worker, Descriptor* descriptor = nullptr) {
    awaitMessage(worker);
    try {
      return members_[worker].channel.receive<Message>(descriptor);
    } catch (const PeerLost& lost) {
      throwLost(worker, lost.what());
    }
  }

  // Lets every worker's waitForDismissal() return, and waits until all have exited with 0.
  void join();

 private:
  class Process {
   public:
    Process(const Channel& childEnd, const std::vector<std::string>& arguments);
    Process(Process&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
    Process& operator=(Process&&) = delete;
    ~Process();

    int id() const { return id_; }
    // Kills it if it is still running. Returns the wait status, unless other code took that first.
    std::optional<int> reap() const;

   private:
    int id_ = 0;
  };

  struct Member {
    Channel channel;
    Process process;
  };

  std::string describe(int worker) const;
  void awaitMessage(int worker);
  [[noreturn]] void throwSilent(int worker) const;
  [[noreturn]] void throwLost(int worker, std::string lastWords = {});
  [[noreturn]] void throwEnded(int worker, std::optional<int> status, std::string lastWords) const;

  std::chrono::milliseconds deadline_;
  std::vector<Member> members_;
};

// A worker's last call. Staying until the parent has joined makes every earlier exit a death.
void waitForDismissal(const Channel& parent);

int thisProcessId();

// ---- For callers of system calls ----

template <typename Call>
auto retryIfInterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// Returns the result, or throws errno's message if it is negative.
int checkSystem(long result, const char* call);

// Arguments or an environment, as exec and posix_spawn take them. It points into `words`.
std::vector<char*> nullTerminated(std::vector<std::string>& words);

}  // namespace samples
