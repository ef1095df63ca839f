#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace gramsci {

/// The files of a run. None replaces an earlier one until all are whole.
class OutputFiles {
 public:
  using Writer = std::function<void(std::ostream&)>;

  explicit OutputFiles(std::vector<std::string> inputs = {}) : inputs_(std::move(inputs)) {}

  /// Throws if the file could not be written, or is one of the inputs.
  void add(const std::string& name, Writer writer);

  void write() const;

 private:
  struct File {
    std::string name;
    std::filesystem::path path;   ///< after its links
    std::filesystem::path draft;  ///< empty for a device or a pipe, which is written directly
    Writer writer;
    int descriptor = -1;  ///< of an open file, such as /dev/stdout
  };

  void write_drafts() const;

  std::vector<std::string> inputs_;
  std::vector<File> files_;
};

}  // namespace gramsci
