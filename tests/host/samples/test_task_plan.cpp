#include <gtest/gtest.h>

#include "0_Introduction/UnifiedMemoryStreams/task_plan.h"

namespace {

std::vector<int> ordersOf(const std::vector<Task>& tasks) {
  std::vector<int> orders;
  orders.reserve(tasks.size());
  for (const Task& task : tasks) orders.push_back(task.order);
  return orders;
}

TEST(TaskPlan, AlternatesLargeAndSmallOrders) {
  EXPECT_EQ(ordersOf(planTasks({5, 464})), (std::vector{464, 64, 364, 164, 264}));
  EXPECT_EQ(ordersOf(planTasks({1, 464})), std::vector{464});
  EXPECT_EQ(ordersOf(planTasks({2, 7})), (std::vector{7, 7}));
}

TEST(TaskPlan, TheThresholdIsTheSmallestOrderOnTheGpu) {
  EXPECT_EQ(ordersOf(deviceTasks(planTasks({5, 464, 1, 264}))), (std::vector{464, 364, 264}));
  EXPECT_EQ(ordersOf(deviceTasks(planTasks({5, 464, 1, 265}))), (std::vector{464, 364}));
}

TEST(TaskPlan, DescribesTheBenchmarksPool) {
  EXPECT_EQ(describeTasks(planTasks({40, 2400})),
            "40 tasks of order 64 to 2,400 (610 MiB), 32 products each, 37 on the GPU");
}

// The memory guard looks at the main pool alone.
TEST(TaskPlan, TheOtherPoolsNeedNoMoreMemoryThanTheMainOne) {
  for (int tasks = 1; tasks < 50; ++tasks) {
    for (const int order : {1, 64, 65, 70, 128, 129, 3000}) {
      const Workload main{tasks, order};
      const std::size_t guarded = totalBytes(planTasks(main));
      for (const Workload& base : {main, withFewTasks(main)}) {  // A benchmark, and a plain run.
        EXPECT_LE(totalBytes(planTasks(base)), guarded);
        EXPECT_LE(totalBytes(planTasks(withOneProduct(base))), guarded);
        EXPECT_LE(totalBytes(planTasks(withSmallMatricesOnDevice(base))), guarded);
      }
    }
  }
}

TEST(TaskPlan, TheLargestPoolsByteCountDoesNotWrap) {
  const std::size_t bytes = totalBytes(planTasks({4096, Workload::kLargestOrder}));
  EXPECT_NEAR(static_cast<double>(bytes), 4096 * 8e12 / 3, 1e13);
}

TEST(TaskPlan, TheTwoVectorsTakeTurnsBehindTheMatrix) {
  std::vector<double> memory(15);
  const Task task{3, 2, false, memory.data()};
  EXPECT_EQ(task.bytes(), memory.size() * sizeof(double));
  EXPECT_EQ(task.vector(0), &memory[9]);
  EXPECT_EQ(task.vector(1), &memory[12]);
  EXPECT_EQ(task.vector(2), &memory[9]);
}

}  // namespace
