// Grades a learner's `solve`. An exercise's grader.cu makes a Case of each size that it tries, from
// small to large, and races the last against a reference. docs/exercises.md has an example.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "helper_bench.h"
#include "helper_diagnosis.h"
#include "helper_guarded.cuh"

namespace samples {

// Counts around each likely size of a warp, a block and a tile, and past 256^2, 1024^2 and 256^3,
// where a hierarchy of blocks needs another level. The last is also too large for a float to hold.
inline std::vector<std::size_t> countsToTry() {
  std::vector<std::size_t> counts{1, 2, 3, 4, 5};
  for (std::size_t edge = 16; edge <= 8192; edge *= 2) {
    counts.insert(counts.end(), {edge - 1, edge, edge + 1});
  }
  counts.insert(counts.end(), {10'007, 65'536, 65'537, 262'147, 1'048'577, 16'777'217});
  return counts;
}

// The default stream and this one wait for each other, so `solve` may use either, or mix them.
struct BlockingStream : Owner<cudaStream_t, Destroy> {
  BlockingStream() { checkCudaErrors(cudaStreamCreate(&handle_)); }
};

class Exercise : public Bench {
 public:
  Exercise(const Options& parsedOptions, std::string progressFile)
      : Bench(parsedOptions), progressFile_(std::move(progressFile)) {}

  // Returns a seed that no call has had. `samples.py grade` watches the file, to end a call that
  // takes too long, and to name the case in which the program crashed.
  std::uint64_t beginCall(const std::string& description) {
    ++calls_;
    if (!progressFile_.empty()) {
      const std::string error =
          writeFile(progressFile_, std::to_string(calls_) + " " + description);
      if (!error.empty()) fail(error);
    }
    return options.seed + calls_;
  }

  const BlockingStream stream;

 private:
  std::string progressFile_;
  std::uint64_t calls_ = 0;
};

// One size and one kind of values, for an output of T. The first fault ends the program.
template <typename T>
class Case {
 public:
  Case(Exercise& exercise, const std::string& description, NamedArray output)
      : exercise_(exercise),
        name_("with " + description),
        array_(std::move(output)),
        output_(array_.name, array_.count, sizeof(T), kGuardByte) {}
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  template <typename Element>
  Element* input(const std::string& name, std::size_t count) {
    return reinterpret_cast<Element*>(inputs_.emplace_back(name, count, sizeof(Element)).data());
  }
  T* output() const { return reinterpret_cast<T*>(output_.data()); }
  // As many bytes as the first input has, and 1 MiB more.
  void* scratch() {
    return scratch_.emplace("scratch", inputs_.at(0).bytes() + (1 << 20), 1, kGuardByte).data();
  }

  // The grader sets these three.
  std::function<void(std::uint64_t seed)> fillInputs;
  std::function<Answer<T>(std::uint64_t seed)> answerFor;
  std::function<void(cudaStream_t)> solve;

  // Two calls, each with new inputs, and with other bytes in the output and the scratch memory.
  void check() {
    prepare();
    call();
    Comparison both = judge();
    prepare();
    call();
    exercise_.check(name_, both.append(judge()));
  }

  // For a reference that computes the same output as `solve`.
  Problem problem(const Work& work) {
    return {work, {passingOutput([this] { return compare(answer_); })}, [this] {
              output_.fill(kPoisonByte);
            }};
  }

  // Times `solve` and the reference in turn, and checks every call of `solve`. Both are timed by
  // the host's clock until the whole GPU is idle, so that no stream can hide work.
  void race(const Work& work, const Form& reference) {
    const Problem solving{work, {passingOutput([this] { return judge(); })}, [this] { prepare(); }};
    auto runReference = [&] {
      reference.run();
      checkCudaErrors(cudaDeviceSynchronize());
    };
    Form referring = reference;
    referring.name = "reference";
    referring.run = runReference;
    referring.problem.timedStream.reset();
    referring.problem.reset = [&] {
      if (isUnjudged_) judge();
      // The GPU was idle during that check, which must not count against the reference.
      runReference();
      reference.problem.prepare();
    };
    exercise_.section("Timed " + name_);
    const auto [ours, theirs] = exercise_.timeInTurn(
        {{"solve", "the graded file", solving, [this] { call(); }}, referring});
    exercise_.ratio(ours, theirs);
  }

  // The same, against a copy that reads and writes that many bytes in all.
  void raceCopy(std::size_t bytes) {
    const std::size_t count = bytes / 2 / sizeof(float);
    const DeviceArray<float> from(count), to(count);
    const SeededValues values(exercise_.options.seed, 0);
    fillDevice(from.get(), count, values);
    race({bytes}, copyLimit(Problem{}.in(exercise_.stream), to.get(), from.get(), count, values));
  }

 private:
  // Not the inputs' guard byte, or copying one guard to another would change nothing.
  static constexpr unsigned char kGuardByte = 0xA5;
  // As a float, 1.3e36. A case starts with it, so that a NaN that was read from the guard of an
  // input does not look like an element that was never written.
  static constexpr unsigned char kFirstFiller = 0x7B;

  void prepare() {
    if (isUnjudged_) judge();
    seed_ = exercise_.beginCall(name_);
    filler_ = filler_ == kFirstFiller ? kPoisonByte : kFirstFiller;
    fillInputs(seed_);
    for (const GuardedInput& input : inputs_) input.remember();
    fillWritable(filler_, filler_);
  }

  void fillWritable(unsigned char inOutput, unsigned char inScratch) const {
    output_.fill(inOutput);
    if (scratch_) scratch_->fill(inScratch);
    checkCudaErrors(cudaDeviceSynchronize());
  }

  void call() {
    excuseLaunch = nullptr;  // A getLastCudaError in the file then ends the run at once.
    exercise_.blameForm(name_);
    solve(exercise_.stream);
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    exercise_.blameForm("");
    if (error != cudaSuccess) reject({}, explainError(error));
    isUnjudged_ = true;
  }

  Comparison compare(const Answer<T>& answer) const {
    return compareDevice(output(), array_.count, answer.value, answer.tolerance);
  }

  Comparison judge() {
    isUnjudged_ = false;
    auto require = [&](const std::string& fault) { fault.empty() ? void() : reject({}, fault); };
    require(output_.strayWrite());
    if (scratch_) require(scratch_->strayWrite());
    for (const GuardedInput& input : inputs_) {
      require(input.strayWrite());
      require(input.change());
    }
    const Answer<T> earlier = std::exchange(answer_, answerFor(seed_));
    const Comparison comparison = compare(answer_);
    if (!comparison.passed()) reject(comparison, diagnose(earlier));
    return comparison;
  }

  std::string diagnose(const Answer<T>& earlier) {
    exercise_.beginCall(name_);
    const std::vector<T> found = copiedToHost(output(), array_.count);
    const WrongElements<T> wrong(array_, found, answer_, filler_);
    std::string cause;
    if (earlier.value && earlier.accepts(found)) {
      cause = "This is the result of the call before, but every call has new inputs.";
    }
    if (cause.empty()) cause = causeByCallingAgain();
    if (cause.empty()) cause = wrong.whatWasNeverWritten();
    if (cause.empty()) cause = wrong.likelyCause();
    if (cause.empty() && earlier.value) cause = "The call before, on other values, was right.";
    return wrong.describe() + (cause.empty() ? "" : " " + cause);
  }

  // Repeats the call on the same inputs, and changes one thing at a time.
  std::string causeByCallingAgain() {
    auto passesWith = [&](unsigned char inOutput, unsigned char inScratch) {
      exercise_.beginCall(name_);
      fillWritable(inOutput, inScratch);
      call();
      return compare(answer_).passed();
    };
    if (passesWith(filler_, filler_)) {
      return "The same call was right when it was repeated, which suggests a race: a missing "
             "__syncthreads(), or an update that is not atomic.";
    }
    if (!passesWith(0, 0)) return {};
    const std::string what = !scratch_ || passesWith(0, filler_) ? array_.name : "scratch";
    return "It is right if " + what + " starts as zeros, but " + what +
           " can hold anything, so clear it first.";
  }

  [[noreturn]] void reject(const Comparison& comparison, const std::string& fault) {
    exercise_.blameForm("");
    exercise_.checkForm(name_, "", comparison, fault);
    fail("");
  }

  Exercise& exercise_;
  const std::string name_;
  const NamedArray array_;
  const GuardedArray output_;
  std::optional<GuardedArray> scratch_;
  std::vector<GuardedInput> inputs_;
  Answer<T> answer_;
  std::uint64_t seed_ = 0;
  unsigned char filler_ = kPoisonByte;
  bool isUnjudged_ = false;
};

// The whole of a grader's main.
inline int runExercise(const std::string& name, int argc, char** argv,
                       const std::function<void(Exercise&)>& tryCases) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // What the file prints then survives a crash.
  Options options(name, "Is this solve right, and how fast is it?", {"Not used", 1, 1});
  std::string progressFile;
  options.addFile("progress", "Where to name the case of each call", progressFile);
  options.parseOrExit(argc, argv);
  Exercise exercise(options, progressFile);
  tryCases(exercise);
  return exercise.finish();
}

}  // namespace samples
