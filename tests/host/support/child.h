// Runs code that may end its process in a child, and keeps what it printed.
#pragma once

#include <functional>
#include <ostream>
#include <string>

struct Outcome {
  int code;  // 128 + N after signal N.
  std::string out = {};
  std::string err = {};  // A sanitizer reports here, so compare whole outcomes where you can.
};

bool operator==(const Outcome& left, const Outcome& right);
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// `body` is the child's main. CUDA_SAMPLES_STRICT starts unset, and a hang ends in SIGALRM.
Outcome runInChild(const std::function<int()>& body);

// The same for a body that is expected to end the process itself. If it returns, the code is 0.
Outcome outcomeOf(const std::function<void()>& body);
