// With PROBE_REUSE set, the sample's main runs once for each line of standard input, so that many
// runs share one CUDA context. A line holds the run's PROBE_ settings and its arguments, with tabs
// between them.

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <vector>

#include "faults.h"
#include "forms.h"
#include "helper_multiprocess.h"

int realMain(int argc, char** argv) asm("__real_main");
int wrappedMain(int argc, char** argv) asm("__wrap_main");

int wrappedMain(int argc, char** argv) {
  if (probe::setting("REUSE").empty()) return realMain(argc, argv);
  for (std::string line; std::getline(std::cin, line);) {
    std::vector<std::string> arguments{argv[0]};
    std::istringstream words(line);
    for (std::string word; std::getline(words, word, '\t');) {
      if (word.rfind("PROBE_", 0) == 0) {
        const std::size_t equals = word.find('=');
        setenv(word.substr(0, equals).c_str(), word.substr(equals + 1).c_str(), 1);
      } else {
        arguments.push_back(word);
      }
    }
    probe::forgetEarlierChecks();
    const auto count = static_cast<int>(arguments.size());
    const int code = realMain(count, samples::nullTerminated(arguments).data());
    std::cout << "main returned " << code << std::endl;
  }
  return EXIT_SUCCESS;
}
