// The arrays that every form works on, and what they must hold afterwards.
#pragma once

#include "helper_bench.h"

inline const samples::SizeOption kSizeOption{"Floats", 20'000'003, std::size_t{1} << 28,
                                             std::size_t{1} << 37};

// This is 512 FLOP per byte, which is several times the ridge even of a GPU with slow memory.
constexpr int kMostMultiplyAdds = 2048;

// Any number of repeats of x = x * factor + addend come to one such step with other constants. So
// the CPU needs only one multiply-add for each element, however many the GPU does.
struct Chain {
  Chain(double factor, double addend, int multiplyAdds) : length(multiplyAdds) {
    for (int done = 0; done < length; ++done) {
      scale *= factor;
      offset = offset * factor + addend;
    }
  }

  double operator()(double x) const { return x * scale + offset; }

  // Each FMA rounds by at most 2^-24 of its result. All terms are positive, so these relative
  // errors at worst add up, and this allows twice their sum. For the longest chain that is 0.025%,
  // while one missing or extra multiply-add changes the result by about 1%.
  samples::Tolerance tolerance() const { return length * 0x1p-23; }

  int length;
  double scale = 1, offset = 0;
};

struct Arrays {
  Arrays(std::uint64_t seed, std::size_t floats)
      : count(floats), values(seed, 0), in(floats), out(floats) {
    samples::fillDevice(in.get(), count, values);
  }

  // Groups of `groupSize` elements, a power of two, go through the two chains in turn. The chains
  // have the same length.
  samples::Problem countingFlops(const Chain& even, const Chain& odd, std::size_t groupSize) const {
    auto expected = [=, input = values](std::size_t i) {
      return ((i & groupSize) == 0 ? even : odd)(input(i));
    };
    const samples::Work work{2 * count * sizeof(float),
                             2.0 * even.length * static_cast<double>(count)};
    const auto output = samples::deviceOutput(out.get(), count, expected, even.tolerance());
    return samples::Problem{work, {output}}.in(stream);
  }

  samples::Problem countingFlops(const Chain& chain) const {
    return countingFlops(chain, chain, 1);
  }

  // The same problem, with its rate in GB/s.
  samples::Problem countingBytes(const Chain& chain) const {
    samples::Problem problem = countingFlops(chain);
    problem.work.flops = 0;
    return problem;
  }

  const std::size_t count;
  const samples::SeededValues values;
  const samples::DeviceArray<float> in, out;
  const samples::Stream stream;
};
