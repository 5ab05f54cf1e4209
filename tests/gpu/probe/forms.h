// Makes the results of forms wrong, through the outputs that their problems declare.
//
//   PROBE_FORM    The forms' names as in the report, with commas between them.
//   PROBE_SPOIL   skip: its work is not done. first, last: that element of its outputs is a little
//                 off. nan: the last is a NaN. late: the last is off, but only after the timing.
//   PROBE_POKE    "N I": spoil float I of the first argument of the form's Nth kernel, just after
//                 that kernel, and leave the outputs alone. For data that a run checks on its way.
#pragma once

namespace probe {

void afterLaunch(void** kernelArguments);
void forgetEarlierChecks();

}  // namespace probe
