// The two formats that other people's scripts read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <string>

#include "helper_report.h"
#include "request.h"

struct Direction {
  const char* name;
  const char* title;
  const char* code;
  bool fromHost, toHost;

  bool usesHost() const { return fromHost || toHost; }
};

constexpr Direction kHtod{"htod", "Host to Device", "H2D", true, false};
constexpr Direction kDtoh{"dtoh", "Device to Host", "D2H", false, true};
constexpr Direction kDtod{"dtod", "Device to Device", "D2D", false, false};

inline std::string heading(const Request& request, Direction direction, int devices) {
  if (request.csv) return "";
  return "\n " + std::string(direction.title) + " Bandwidth, " + std::to_string(devices) +
         " Device(s)\n " + (request.memory == "pinned" ? "PINNED" : "PAGEABLE") +
         " Memory Transfers\n   Transfer Size (Bytes)\tBandwidth(GB/s)\n";
}

inline std::string row(const Request& request, Direction direction, std::size_t size,
                       const samples::Timed& copy, int devices) {
  std::string label = direction.code;
  if (direction.usesHost()) {
    label += request.memory == "pageable" ? "-Paged"
             : request.writeCombined      ? "-Pinned-WriteCombined"
                                          : "-Pinned";
  }
  std::array<char, 256> text{};
  if (request.csv) {
    std::snprintf(text.data(), text.size(),
                  "bandwidthTest-%s, Bandwidth = %.1f GB/s, Time = %.5f s, Size = %zu bytes, "
                  "NumDevsUsed = %d\n",
                  label.c_str(), copy.rate(), copy.median / 1e6, size, devices);
  } else {
    std::snprintf(text.data(), text.size(), "   %zu\t\t\t%.1f\n", size, copy.rate());
  }
  return text.data();
}
