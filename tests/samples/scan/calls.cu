#include "application.cuh"
#include "scan.cuh"

void makeCalls() {
  using namespace scan;
  const std::size_t count = 40000;
  unsigned *in = filled(count, 1U), *out = filled(count + 1, 7U), *sums = filled(3, 7U);
  Status* scratch = filled<Status>(4, 7);

  if (works("nothing to do")) {
    scanSimply(in, out, 0, nullptr);
    scanInOneBlock(in, out, 0, nullptr);
    scanInThreeLaunches(in, out, 0, nullptr, 0, nullptr);
    scanInOnePass(in, out, 0, nullptr, 0, 0, nullptr);
    EXPECT(at(out) == 7);
  }
  if (works("in place")) {
    scanInOnePass(in, in, count, scratch, 4, 1, nullptr);
    EXPECT(at(in, count - 1) == count);
  }
  if (works("a slice")) {
    scanSimply(in + 1, out + 1, 300, nullptr);
    EXPECT(at(out) == 7 && at(out, 300) == 300);
  }
  if (refuses("a short slice, in one block", "aligned to 16 bytes"))
    scanInOneBlock(in, out + 1, 9, nullptr);
  if (refuses("a slice, in three launches", "aligned to 16 bytes"))
    scanInThreeLaunches(in, out + 1, count, sums, 3, nullptr);
  if (refuses("a slice, in one pass", "aligned to 16 bytes"))
    scanInOnePass(in + 1, out, 9, scratch, 4, 0, nullptr);
  if (refuses("too few sums", "sums")) scanInThreeLaunches(in, out, count, sums, 2, nullptr);
  if (refuses("too little scratch", "scratch"))
    scanInOnePass(in, out, count, scratch, 3, 0, nullptr);
}
