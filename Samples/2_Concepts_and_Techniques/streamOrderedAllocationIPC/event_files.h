// The driver keeps a process's interprocess events in /dev/shm/cuda.shm.<user>.<process>.<n>, and
// leaves that file behind. Its name is needed only until the other side has opened the events.
// NVIDIA does not document the name: under a driver that uses another, nothing is removed.
#pragma once

#include <sstream>

#include "helper_multiprocess.h"

inline samples::FileSweeper removeEventFilesAtScopeExit() {
  std::ostringstream pattern;
  pattern << "/dev/shm/cuda.shm.*." << std::hex << samples::thisProcessId() << ".*";
  return samples::FileSweeper(pattern.str());
}
