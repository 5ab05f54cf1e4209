#include "application.cuh"
#include "bandwidthTest.cuh"

void makeCalls() {
  using namespace bandwidthTest;

  if (works("nothing to do")) {
    for (Memory kind : {Memory::Pageable, Memory::Pinned, Memory::WriteCombined}) {
      std::uint8_t *host = allocateOnHost(0, kind), *device = filled<std::uint8_t>(1, 7);
      startCopy(device, host, 0, nullptr);
      finishCopy(nullptr);
      freeOnHost(host, kind);
      EXPECT(at(device) == 7);
    }
  }
}
