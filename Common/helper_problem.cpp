#include "helper_problem.h"

#if __has_include(<nvtx3/nvToolsExt.h>)  // Some distributions package it apart from the toolkit.
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

namespace samples {
namespace {

template <typename Object, typename Owner, typename Member, typename Value>
Object with(Object object, Member Owner::* member, Value value) {
  object.*member = std::move(value);
  return object;
}

Form withRole(Role role, std::string name, std::string label, std::function<void()> run) {
  return with(Form(std::move(name), std::move(label), {}, std::move(run)), &Form::role, role);
}

}  // namespace

Output comparedBy(CompareSlice compareSlice, Output output) {
  output.compare = [array = output, slice = std::move(compareSlice)] {
    return compareArray(array.data, array.count, array.elementBytes, array.onDevice, slice);
  };
  return output;
}

Output inPlace(Output output) { return with(std::move(output), &Output::poisoned, false); }

Output passingOutput(std::function<Comparison()> findings) {
  return with(Output{}, &Output::compare, std::move(findings));
}

Problem Problem::in(cudaStream_t stream) const {
  return with(*this, &Problem::timedStream, stream);
}

Problem Problem::named(const std::string& moreSuffix) const {
  return with(*this, &Problem::suffix, suffix + moreSuffix);
}

Problem Problem::expecting(Output output) const {
  return with(*this, &Problem::outputs, std::vector{std::move(output)});
}

Problem Problem::resetBy(std::function<void()> step) const {
  return with(*this, &Problem::reset, [earlier = reset, later = std::move(step)] {
    if (earlier) earlier();
    later();
  });
}

Problem Problem::poisoningBytes(void* deviceScratch, std::size_t bytes) const {
  return resetBy([=] { poisonDevice(static_cast<char*>(deviceScratch), bytes); });
}

void Problem::prepare() const {
  for (const Output& output : outputs) {
    const std::size_t bytes = output.count * output.elementBytes;
    if (bytes == 0 || !output.poisoned) continue;
    auto* poison = output.onDevice ? poisonDevice<char> : poisonHost<char>;
    poison(static_cast<char*>(output.data), bytes);
  }
  // A memset can still be running, and `reset` may write the same memory in another stream.
  checkCudaErrors(cudaDeviceSynchronize());
  if (reset) reset();
}

Form::Form(std::string formName, std::string whatItDoes, Problem itsProblem,
           std::function<void()> work)
    : Facts{std::move(formName), std::move(whatItDoes)},
      problem(std::move(itsProblem)),
      run(std::move(work)) {}

// Here, so that no sample has to compile them.
Form::Form(const Form& other) = default;
Form& Form::operator=(const Form& other) = default;
Form::~Form() = default;

Form Form::on(const Problem& itsProblem) const { return with(*this, &Form::problem, itsProblem); }
Form Form::onCpu() const { return with(*this, &Form::usesGpu, false); }
Form Form::byRate() const { return with(*this, &Form::comparesRates, true); }
Form Form::alone() const { return with(*this, &Form::isTimedAlone, true); }

// The first need that is not met is the one to name.
Form Form::needing(bool isMet, const std::string& need) const {
  return isMet || !unmetNeed.empty() ? *this : with(*this, &Form::unmetNeed, need);
}

void Form::execute() const {
  nvtxRangePushA(fullName().c_str());
  run();
  nvtxRangePop();
}

Comparison Form::check() const {
  Comparison all;
  for (const Output& output : problem.outputs) all.append(output.compare());
  if (problem.lateOutput != nullptr) all.append(problem.lateOutput->compare());
  return all;
}

Form step(int number, std::string name, std::string label, std::function<void()> run) {
  const Form form = withRole(Role::Step, std::move(name), std::move(label), std::move(run));
  return with(form, &Form::step, number);
}

Form library(std::string name, std::string label, std::function<void()> run) {
  return withRole(Role::Library, std::move(name), std::move(label), std::move(run));
}

Form limit(std::string name, std::string label, std::function<void()> run) {
  return withRole(Role::Limit, std::move(name), std::move(label), std::move(run));
}

Form alternative(std::string name, std::string label, std::function<void()> run) {
  return withRole(Role::Alternative, std::move(name), std::move(label), std::move(run));
}

}  // namespace samples
