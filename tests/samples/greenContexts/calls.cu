#include "application.cuh"
#include "greenContexts.cuh"

void makeCalls() {
  using namespace greenContexts;
  // A round turns x into 2 * x + 1.
  unsigned *input = filled(2000, 1U), *output = filled(2000, 0U);
  const Job longJob{input + 1, output + 1, 1500, 2, 2, 3};
  const Job urgentJob{input, output + 1502, 7, 2, 1, 1};
  auto bothRan = [&] {
    return at(output) == 0 && at(output, 1) == 7 && at(output, 1500) == 7 &&
           at(output, 1501) == 0 && at(output, 1502) == 3 && at(output, 1508) == 3 &&
           at(output, 1509) == 0;
  };

  if (works("nothing to do")) runBoth({}, newStream(), {}, newStream());
  if (works("slices, with a priority")) {
    runBoth(longJob, nullptr, urgentJob, createPriorityStream());
    EXPECT(bothRan());
  }
  if (refuses("no element for a thread", "at least one element"))
    launchJob({input, output, 9, 2, 1, 0}, nullptr);
#if CUDART_VERSION >= 12050
  if (works("slices, in a partition that is made for the second time")) {
    const auto first = tryToPartition(1, 0);
    if (!first) return;  // This GPU or driver has no green contexts.
    destroyGreenStream(first->urgent);
    destroyGreenStream(first->rest);
    const auto second = tryToPartition(1, 0);
    EXPECT(second.has_value());
    const auto [urgent, rest] = *second;
    const unsigned sms = samples::deviceAttribute(cudaDevAttrMultiProcessorCount, 0);
    EXPECT(urgent.sms > 0 && rest.sms > 0 && urgent.sms + rest.sms <= sms);
    runBoth(longJob, rest.stream, urgentJob, urgent.stream);
    EXPECT(bothRan());
    destroyGreenStream(urgent);
    destroyGreenStream(rest);
  }
  if (works("more SMs than there are")) EXPECT(!tryToPartition(100000, 0));
  if (refuses("no SM", "at least one SM")) (void)tryToPartition(0, 0);
#endif
}
