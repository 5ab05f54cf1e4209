#include "application.cuh"
#include "roofline.cuh"

void makeCalls() {
  using namespace roofline;
  float *in = onDevice<float>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}), *out = filled(10, 7.F);
  auto once = [](float x, float factor = kFactor) { return std::fma(x, factor, kAddend); };

  if (works("nothing to do")) {
    multiplyAdd(in, out, 0, 1, nullptr);
    multiplyAddFours(in + 1, out, 0, 1, nullptr);
    multiplyAddWithWarps<4>(in, out, 0, 4, nullptr);
    multiplyAddInBranches(in, out, 0, 1, 1, nullptr);
    EXPECT(at(out) == 7);
  }
  if (works("no multiply-adds make a copy")) {
    multiplyAddFours(in, out, 5, 0, nullptr);
    EXPECT(at(out, 3) == 3 && at(out, 4) == 4);
  }
  if (works("a slice")) {
    auto check = [&](float second) {
      EXPECT(at(out) == 7 && at(out, 1) == once(1) && at(out, 2) == second);
      EXPECT(at(out, 5) == once(5) && at(out, 6) == 7);
      out = filled(10, 7.F);
    };
    multiplyAdd(in + 1, out + 1, 5, 1, nullptr);
    check(once(2));
    multiplyAddWithWarps<16>(in + 1, out + 1, 5, 4, nullptr);
    check(once(2));
    multiplyAddInBranches(in + 1, out + 1, 5, 1, 1, nullptr);
    check(once(2, kOtherFactor));
  }
  if (works("in place, with a tail")) {
    multiplyAddFours(in + 4, in + 4, 5, 2, newStream());
    EXPECT(at(in, 3) == 3 && at(in, 4) == once(once(4)));
    EXPECT(at(in, 8) == once(once(8)) && at(in, 9) == 9);
  }
  if (refuses("unaligned", "aligned to 16")) multiplyAddFours(in + 1, out, 4, 1, nullptr);
  if (refuses("an overlap", "does not overlap")) multiplyAdd(in, in + 1, 4, 1, nullptr);
  if (refuses("too long", "at most 2^37")) multiplyAdd(in, in, 1ULL << 40, 1, nullptr);
  if (refuses("a negative number", "not negative")) multiplyAdd(in, out, 4, -1, nullptr);
  if (refuses("part of a block", "multiple of 4")) multiplyAddWithWarps<1>(in, out, 4, 6, nullptr);
  if (refuses("too many warps", "fits on an SM"))
    multiplyAddWithWarps<1>(in, out, 4, mostResidentWarps<1>() + 4, nullptr);
  if (refuses("groups that straddle blocks", "power of two"))
    multiplyAddInBranches(in, out, 4, 1, 3, nullptr);
}
