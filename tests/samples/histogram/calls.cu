#include "application.cuh"
#include "histogram.cuh"

void makeCalls() {
  using namespace histogram;
  unsigned char* bytes = filled<unsigned char>(100, 200);
  unsigned* bins = filled(300, 7U);

  if (works("nothing to count")) {
    countInGlobalMemory(nullptr, 0, bins, nullptr);
    EXPECT(at(bins, 255) == 0);
    countInSharedMemory(nullptr, 0, bins + 1, nullptr);
    countInBinsOfLanes<256>(bytes, 0, bins + 2, nullptr);
    EXPECT(at(bins, 256) == 0 && at(bins, 257) == 0 && at(bins, 258) == 7);
  }
  if (works("fewer bins than values")) {
    countWithWideLoads<100>(bytes, 100, bins, nullptr);
    EXPECT(at(bins, 99) == 0 && at(bins, 100) == 7 && at(bins, 200) == 7);
  }
  if (works("signed characters")) {
    countInBinsOfLanes<256>(reinterpret_cast<signed char*>(bytes), 100, bins, nullptr);
    EXPECT(at(bins, 200) == 100);
  }
  if (works("a slice")) {
    countInSharedMemory(bytes + 1, 99, bins, nullptr);
    EXPECT(at(bins, 200) == 99);
  }
  if (refuses("a slice, with wide loads", "aligned to 16 bytes"))
    countWithWideLoads<256>(bytes + 1, 99, bins, nullptr);
  if (refuses("too many", "fewer than 2^32"))
    countInSharedMemory(bytes, std::size_t{1} << 32, bins, nullptr);
}
