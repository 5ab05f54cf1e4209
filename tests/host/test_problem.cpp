#include <gtest/gtest.h>

#include <vector>

#include "helper_problem.h"

namespace samples {
namespace {

TEST(Problem, ItsFormComparesEveryOutputInOrder) {
  std::vector<float> floats{1, 2, 3};
  std::vector<int> integers{1, 5};
  auto counting = [](std::size_t i) { return i + 1; };
  auto onTheWay = [] { return Comparison{10, 10}; };
  Problem problem{{64, 1e3},
                  {hostOutput(floats.data(), 3, counting), passingOutput(onTheWay),
                   hostOutput(integers.data(), 2, counting)}};
  problem.suffix = "_small";
  const Form form{"form", "a label", problem, [&] { integers[1] = 2; }};
  EXPECT_EQ(form.fullName(), "form_small");
  EXPECT_EQ(form.check().describe(), "1 of 15 elements are wrong; [14] is 5, expected 2");
  form.execute();
  EXPECT_TRUE(form.check().passed());
}

TEST(Problem, EachChangeKeepsTheRest) {
  std::string steps;
  const Problem problem = Problem{{64}, {}}
                              .resetBy([&] { steps += "a"; })
                              .named("_x")
                              .in(cudaStreamPerThread)
                              .expecting(passingOutput([] { return Comparison{3, 3}; }))
                              .resetBy([&] { steps += "b"; })
                              .named("_y");
  problem.reset();
  EXPECT_EQ(steps, "ab");
  EXPECT_EQ(problem.suffix, "_x_y");
  EXPECT_EQ(problem.timedStream, cudaStreamPerThread);
  EXPECT_EQ(problem.work.bytes, 64U);
  EXPECT_EQ(problem.outputs.size(), 1U);
}

TEST(Problem, ALateOutputIsReadWhenItIsChecked) {
  Output late = passingOutput([] { return Comparison{3}; });
  Problem problem;
  problem.lateOutput = &late;
  const Form form("form", "", problem);
  EXPECT_FALSE(form.check().passed());
  late = passingOutput([] { return Comparison{3, 3}; });
  EXPECT_TRUE(form.check().passed());
}

TEST(Form, NamesTheFirstNeedThatIsNotMet) {
  const Form form = step(2, "form", "", {});
  EXPECT_EQ(form.needing(true, "a").unmetNeed, "");
  EXPECT_EQ(form.needing(true, "a").needing(false, "b").needing(false, "c").unmetNeed, "b");
}

TEST(Problem, WithNoOutputNothingPasses) {
  const Problem empty;
  EXPECT_FALSE(Form("form", "", empty).check().passed());
}

}  // namespace
}  // namespace samples
