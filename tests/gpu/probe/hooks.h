// What add_hooks.py puts into a copy of a sample, to make the result of one form wrong.
//
//   PROBE_FORM    The form's name, as in the report.
//   PROBE_SPOIL   skip: its work is not done. first, last: that element is off by a thousandth.
//                 nan: the last element is a NaN.
#pragma once

#include <string>

namespace probe {

// Returns whether the form's work is to be done. samples::measure is wrapped to call this.
bool enterForm(const std::string& name);

// An output's first element, and the end of its last. Either may be null.
void spoil(float* begin, float* end);
void spoil(double* begin, double* end);

// Logs that the CPU is using this managed allocation.
void touch(const void* memory);

}  // namespace probe
