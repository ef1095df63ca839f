#include "OutputFiles.hpp"

#include "Flags.hpp"
#include "Numbers.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace gramsci {

namespace fs = std::filesystem;

void OutputFiles::add(const std::string& name, Writer writer) {
  const auto refuse = [&](const std::string& why) {
    fail("cannot write ", printable(name), ": ", why);
  };
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (error && error != std::errc::no_such_file_or_directory) refuse(error.message());
  if (fs::is_directory(status)) refuse("it is a folder");
  if (fs::exists(status) && access(name.c_str(), W_OK) != 0) refuse(std::strerror(errno));
  for (const std::string& input : inputs_) {
    if (fs::equivalent(input, name, error)) refuse("it is an input of this run");
  }
  File file{name, name, {}, std::move(writer)};
  if (!fs::is_other(status)) {
    file.path = fs::weakly_canonical(name);
    file.draft = file.path.parent_path() / join(".gramsci_kokkos.", getpid(), '.', files_.size());
    if (!std::ofstream(file.draft)) refuse(std::strerror(errno));
    fs::remove(file.draft);
  }
  files_.push_back(std::move(file));
}

void OutputFiles::write_drafts() const {
  for (const File& file : files_) {
    std::ofstream stream(file.draft.empty() ? file.path : file.draft);
    file.writer(stream);
    stream.close();
    if (!stream) fail("cannot write ", printable(file.name), ": ", std::strerror(errno));
    if (!file.draft.empty() && fs::exists(file.path))
      fs::permissions(file.draft, fs::status(file.path).permissions());
  }
}

void OutputFiles::write() const {
  try {
    write_drafts();
    for (const File& file : files_) {
      if (!file.draft.empty()) fs::rename(file.draft, file.path);
    }
  } catch (...) {
    std::error_code ignored;
    for (const File& file : files_) fs::remove(file.draft, ignored);
    throw;
  }
}

}  // namespace gramsci
