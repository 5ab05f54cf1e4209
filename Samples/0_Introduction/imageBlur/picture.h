// The harness's images, all on the host: the inputs, the reference, and the file for --output.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "helper_data.h"

struct Image {
  Image(int columns, int rows)
      : width(columns), height(rows), pixels(std::size_t(columns) * rows) {}

  float at(int x, int y) const { return pixels[std::size_t(y) * width + x]; }

  int width, height;
  std::vector<float> pixels;
};

// The image whose pixels are pixel(x, y).
template <typename Pixel>
Image makeImage(int width, int height, const Pixel& pixel) {
  Image image(width, height);
  samples::forEachRow(height, width, [&](std::size_t y) {
    for (int x = 0; x < width; ++x) image.pixels[y * width + x] = pixel(x, static_cast<int>(y));
  });
  return image;
}

inline Image noise(int width, int height, std::uint64_t seed, std::uint32_t series) {
  Image image(width, height);
  samples::fillHost(image.pixels.data(), image.pixels.size(), samples::SeededValues(seed, series));
  return image;
}

// Squares of 100 pixels, each with one of four shapes.
inline bool isBright(int x, int y) {
  const int across = x % 100 - 50, down = y % 100 - 50;  // From the square's centre.
  if (std::abs(across) >= 40 || std::abs(down) >= 40) return false;
  switch ((x / 100 + y / 100) % 4) {
    case 0:
      return across * across + down * down < 40 * 40;  // A disc.
    case 1:
      return (x / 10 + y / 10) % 2 == 0;  // A chessboard.
    case 2:
      return (across + 50) * (across + 50) / 500 % 2 == 0;  // Stripes that get narrower.
    default:
      return across == 0 || down == 0 || std::abs(across) == std::abs(down);  // Thin lines.
  }
}

// From 0, which is black, to 1. A faint grain makes every pixel differ from its neighbours.
inline Image drawPicture(int width, int height, std::uint64_t seed) {
  const samples::SeededValues grain(seed, 0);
  return makeImage(width, height, [&](int x, int y) {
    return (isBright(x, y) ? 0.85F : 0.0F) + 0.05F * grain(std::size_t(y) * width + x);
  });
}

// A bell curve. The weights add up to 1, so that the blur keeps the picture's brightness.
inline Image gaussianWeights(int radius) {
  const double sigma = (radius + 1) / 2.0;
  auto bell = [=](int i) { return std::exp(-(i - radius) * (i - radius) / (2 * sigma * sigma)); };
  const int side = 2 * radius + 1;
  const double total = samples::sumOnHost(side, bell);
  return makeImage(side, side, [&](int x, int y) { return bell(x) * bell(y) / (total * total); });
}

inline Image blurOnHost(const Image& image, const Image& weights) {
  const int radius = weights.width / 2;
  return makeImage(image.width, image.height, [&](int x, int y) {
    double sum = 0;
    for (int down = -radius; down <= radius; ++down) {
      const int row = std::clamp(y + down, 0, image.height - 1);
      for (int across = -radius; across <= radius; ++across) {
        const int column = std::clamp(x + across, 0, image.width - 1);
        sum += double{weights.at(radius + across, radius + down)} * image.at(column, row);
      }
    }
    return sum;
  });
}

// A binary PGM file is a short header in text, and then one byte for each pixel.
inline std::string sideBySideAsPgm(const Image& left, const Image& right) {
  std::string file = "P5\n" + std::to_string(left.width + right.width) + " " +
                     std::to_string(left.height) + "\n255\n";
  file.reserve(file.size() + left.pixels.size() + right.pixels.size());
  for (int y = 0; y < left.height; ++y) {
    for (const Image* image : {&left, &right}) {
      for (int x = 0; x < image->width; ++x) {
        file += static_cast<char>(std::lround(255 * image->at(x, y)));
      }
    }
  }
  return file;
}
