#include <map>

#include "helper_machine.h"
#include "helper_text.h"
#include "printable.h"
#include "reports.h"

namespace gpucheck {
namespace {

constexpr std::size_t kColumns = 80;
constexpr std::size_t kNameColumns = 26;
constexpr std::size_t kCellColumns = 6;
constexpr std::size_t kGpusInTable = 8;

std::string padded(std::string text, std::size_t columns) {
  if (text.size() < columns) text.resize(columns, ' ');
  return text;
}

std::string rightAligned(const std::string& text, std::size_t columns) {
  return std::string(columns - std::min(columns, text.size()), ' ') + text;
}

// The longest start of `text` within this many bytes that ends with a whole character.
std::string startOf(const std::string& text, std::size_t bytes) {
  while (bytes < text.size() && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

// Wrapped, even inside a word such as a path, if that is longer than a line.
std::string paragraph(const std::string& lead, const std::string& text) {
  std::string pieces;
  for (std::string word : split(printable(text), ' ')) {
    while (!word.empty()) {
      const std::string piece = startOf(word, kColumns - 1 - lead.size());
      pieces += piece + " ";
      word.erase(0, piece.size());
    }
  }
  return samples::wrapText(lead, pieces);
}

const char* cell(const Check& check, const std::string& sample, int gpu) {
  for (const Run& run : check.runs) {
    if (run.sample != sample || run.gpu != gpu) continue;
    return run.status == Status::kPassed ? "ok" : run.status == Status::kWaived ? "waive" : "FAIL";
  }
  return "-";
}

std::string tables(const Check& check) {
  std::string text;
  for (std::size_t first = 0; first < check.chosen.size(); first += kGpusInTable) {
    const std::size_t end = std::min(first + kGpusInTable, check.chosen.size());
    text += "\n" + padded("sample \\ GPU", kNameColumns);
    for (std::size_t i = first; i < end; ++i) {
      text += rightAligned(std::to_string(check.chosen[i]), kCellColumns);
    }
    for (const std::string& sample : check.settings.samples) {
      text += "\n" + padded(sample, kNameColumns);
      for (std::size_t i = first; i < end; ++i) {
        text += rightAligned(cell(check, sample, check.chosen[i]), kCellColumns);
      }
    }
    text += "\n";
  }
  return text;
}

// An entry for each sentence that `sentencesOf` finds in the runs. GPUs on which a sample gave the
// same sentence share its entry, and so do samples that gave it on the same GPUs.
std::string entries(const Check& check, const std::string& verb,
                    const std::function<Words(const Run&)>& sentencesOf) {
  struct Entry {
    std::string sentence;
    Words gpus, samples;
  };
  std::vector<Entry> all;
  for (const std::string& sample : check.settings.samples) {
    std::map<std::string, Words> gpusBySentence;
    for (const Run& run : check.runs) {
      if (run.sample != sample) continue;
      for (const std::string& sentence : sentencesOf(run)) {
        Words& gpus = gpusBySentence[sentence];
        if (!contains(gpus, std::to_string(run.gpu))) gpus.push_back(std::to_string(run.gpu));
      }
    }
    for (const auto& found : gpusBySentence) {
      auto entry = std::find_if(all.begin(), all.end(), [&](const Entry& known) {
        return known.sentence == found.first && known.gpus == found.second;
      });
      if (entry == all.end()) entry = all.insert(entry, Entry{found.first, found.second, {}});
      entry->samples.push_back(sample);
    }
  }
  std::string text;
  for (const Entry& entry : all) {
    text += paragraph(
        "", join(entry.samples, ", ") + " " + verb + " on GPU " + join(entry.gpus, ", ") + ":");
    text += paragraph("  ", entry.sentence);
  }
  return text.empty() ? "" : "\n" + text;
}

std::string reasons(const Check& check, Status status) {
  return entries(check, nameOf(status), [&](const Run& run) {
    return run.status == status ? Words{run.reason} : Words{};
  });
}

std::string formsLeftOut(const Check& check) {
  return entries(check, "passed without some forms", [](const Run& run) {
    Words sentences;
    if (run.status != Status::kPassed || !run.result) return sentences;
    for (const auto& [needs, forms] : run.result->leftOut) {
      sentences.push_back(join(forms, ", ") + (forms.size() == 1 ? " needs " : " need ") + needs);
    }
    return sentences;
  });
}

// Scripts read the last line, so a failure's reason that is too long for it is first given in full.
// That of a pass is never cut, since its end names what went untested.
std::string verdict(const Check& check) {
  std::string line = (check.passed() ? "PASSED: " : "FAILED: ") + printable(check.reason());
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  if (check.passed() || line.size() <= kColumns) return line + "\n";
  return paragraph("", check.reason()) + startOf(line, kColumns - 3) + "...\n";
}

}  // namespace

std::string openingText(const Check& check) {
  if (check.chosen.empty()) return "";
  std::string text =
      paragraph("", "gpuCheck on " + samples::hostName() + ": " +
                        samples::formatQuantity(check.settings.samples.size(), "sample") + " on " +
                        samples::formatQuantity(check.chosen.size(), "GPU"));
  for (const int index : check.chosen) {
    const Gpu& gpu = check.gpus[index];
    text += paragraph("  GPU " + std::to_string(index) + ": ",
                      gpu.name + " " + gpu.pciAddress + " " + gpu.uuid);
  }
  return text + "\n";
}

std::string progressText(const Check& check, const Run& latest) {
  const std::string total = std::to_string(check.settings.samples.size() * check.chosen.size());
  return "[" + rightAligned(std::to_string(check.runs.size()), total.size()) + "/" + total + "] " +
         padded(latest.sample, kNameColumns) + " GPU " + std::to_string(latest.gpu) + "  " +
         nameOf(latest.status) + "  " + samples::formatFigure(latest.seconds) + " s\n";
}

std::string closingText(const Check& check) {
  const std::string details = tables(check) + formsLeftOut(check) +
                              reasons(check, Status::kWaived) + reasons(check, Status::kFailed);
  return details + (details.empty() ? "" : "\n") + verdict(check);
}

}  // namespace gpucheck
