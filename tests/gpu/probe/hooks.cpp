#include "hooks.h"

#include <cmath>

#include "faults.h"
#include "helper_cuda.h"
#include "helper_timing.h"

namespace probe {
namespace {

std::string spoiling;  // Empty outside the chosen form.

template <typename T>
void spoilOne(T* begin, T* end) {
  if (spoiling.empty() || spoiling == "skip") return;
  T* element = spoiling == "first" ? begin : end == nullptr ? nullptr : end - 1;
  if (element == nullptr) return;
  T value = 0;
  checkCudaErrors(cudaDeviceSynchronize());
  checkCudaErrors(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDefault));
  value = spoiling == "nan" ? NAN : value * 1.001;
  checkCudaErrors(cudaMemcpy(element, &value, sizeof value, cudaMemcpyDefault));
  checkCudaErrors(cudaDeviceSynchronize());
}

}  // namespace

bool enterForm(const std::string& name) {
  spoiling = name == setting("FORM") ? setting("SPOIL") : "";
  return spoiling != "skip";
}

void spoil(float* begin, float* end) { spoilOne(begin, end); }
void spoil(double* begin, double* end) { spoilOne(begin, end); }

void touch(const void* memory) { logEvent("touch", describeArgument(memory)); }

// The linker's names for samples::measure.
void realMeasure(samples::Report& report, const samples::Variant& variant) asm(
    "__real__ZN7samples7measureERNS_6ReportERKNS_7VariantE");
void wrappedMeasure(samples::Report& report, const samples::Variant& variant) asm(
    "__wrap__ZN7samples7measureERNS_6ReportERKNS_7VariantE");

void wrappedMeasure(samples::Report& report, const samples::Variant& variant) {
  samples::Variant changed = variant;
  if (!enterForm(variant.name)) changed.run = [] {};
  realMeasure(report, changed);
}

}  // namespace probe
