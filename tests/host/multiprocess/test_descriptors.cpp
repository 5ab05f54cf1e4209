// Descriptors and shared memory under what a shell can set up: closed streams, and limits.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "child.h"
#include "expect_text.h"
#include "fixture.h"
#include "helper_multiprocess.h"

namespace samples {
namespace {

bool isOpen(int descriptor) { return fcntl(descriptor, F_GETFD) >= 0; }

TEST_F(Multiprocess, NoDescriptorTakesThePlaceOfAClosedStream) {
  for (const std::vector<int>& closed : {std::vector<int>{0}, {1}, {2}, {0, 1, 2}}) {
    const Outcome outcome = runInChild([&] {
      for (const int stream : closed) close(stream);
      const auto ends = Channel::makePair();
      const SharedMemory memory(1);
      *static_cast<char*>(memory.data()) = 42;
      ends.first.send('d', memory.descriptor());
      Descriptor received;
      ends.second.receive<char>(&received);

      for (const int stream : closed) {
        if (isOpen(stream)) return 1;
      }
      for (const int ours : {ends.first.socket(), memory.descriptor(), received.get()}) {
        if (fcntl(ours, F_GETFD) != FD_CLOEXEC) return 2;
      }
      return int{*static_cast<unsigned char*>(SharedMemory(std::move(received), 1).data())};
    });
    EXPECT_EQ(outcome, Outcome{42}) << testing::PrintToString(closed);
  }
}

TEST_F(Multiprocess, SharedMemoryOverTheFileSizeLimitIsAnErrorAndNoSignal) {
  const Outcome outcome = outcomeOf([] {
    const rlimit limit{65536, 65536};
    setrlimit(RLIMIT_FSIZE, &limit);
    for (const std::size_t bytes : {65536, 65537}) {
      std::puts(errorOf([&] { const SharedMemory memory(bytes); }).c_str());
    }
  });
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_CONTAINS(outcome.out,
                  "no error\nshared memory of 65537 bytes is over the file size limit (ulimit -f) "
                  "of 65536 bytes");
}

}  // namespace
}  // namespace samples
