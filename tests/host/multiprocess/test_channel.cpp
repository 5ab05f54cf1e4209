#include <unistd.h>

#include <array>

#include "expect_text.h"
#include "fixture.h"
#include "helper_multiprocess.h"

namespace samples {
namespace {

TEST_F(Multiprocess, AChannelKeepsMessagesWholeAndInOrder) {
  const auto [left, right] = Channel::makePair();
  std::array<unsigned char, 4095> largest{};
  for (std::size_t i = 0; i < largest.size(); ++i) largest[i] = i % 251;
  left.send(1);
  left.send(largest);
  right.send(2.5);
  EXPECT_EQ(right.receive<int>(), 1);
  EXPECT_EQ(right.receive<decltype(largest)>(), largest);
  EXPECT_EQ(left.receive<double>(), 2.5);
}

TEST_F(Multiprocess, AChannelRefusesWhatDoesNotFit) {
  const auto ends = Channel::makePair();
  EXPECT_CONTAINS(errorOf([&] { ends.first.send(std::array<char, 4096>{}); }), "too large");
  ends.first.send('x', STDERR_FILENO);  // The copy that arrives must not leak.
  EXPECT_EQ(errorOf([&] { ends.second.receive<int>(); }), "expected a message of 4 bytes, not 1");
  ends.first.send(1);
  Descriptor descriptor;
  EXPECT_CONTAINS(errorOf([&] { ends.second.receive<int>(&descriptor); }), "without its descr");
}

TEST_F(Multiprocess, APeerThatDoesNotReadIsAnErrorAndNoHang) {
  const auto ends = Channel::makePair();
  auto flood = [&] {
    for (int i = 0; i < 100000; ++i) ends.first.send(std::array<char, 4000>{});
  };
  EXPECT_CONTAINS(errorOf(flood), "sendmsg");
}

TEST_F(Multiprocess, AClosedPeerLeavesItsLastWordsAndRaisesNoSignal) {
  auto ends = Channel::makePair();
  ends.first.send(1);  // Left unread, which makes the close a reset.
  ends.second.sendFailure(std::string(5000, 'x'));
  ends.second = Channel(Descriptor());
  EXPECT_EQ(errorOf([&] { ends.first.receive<int>(); }), std::string(4095, 'x'));
  EXPECT_THROW(ends.first.receive<int>(), PeerLost);
  EXPECT_THROW(ends.first.send(1), PeerLost);
  EXPECT_NO_THROW(ends.first.sendFailure("to nobody"));
}

}  // namespace
}  // namespace samples
