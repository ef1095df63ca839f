#include "OutputFiles.hpp"

#include "Drafts.hpp"
#include "Flags.hpp"
#include "Numbers.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

namespace gramsci {

namespace fs = std::filesystem;

namespace {

bool names_descriptor(const fs::path& path) {
  std::error_code unknown;
  return fs::equivalent(path.parent_path(), "/dev/fd", unknown) && fs::exists(path, unknown);
}

/// Where its links lead, even if no file is there yet.
fs::path end_of_links(fs::path path) {
  while (!names_descriptor(path) && fs::is_symlink(path))
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// To open its file again would lose the place where the shell left off.
bool write_to_descriptor(int descriptor, const OutputFiles::Writer& writer) {
  std::ostringstream stream;
  writer(stream);
  const std::string text = std::move(stream).str();
  for (std::string_view rest = text; !rest.empty();) {
    const auto written = ::write(descriptor, rest.data(), rest.size());
    if (written < 0) return false;
    rest.remove_prefix(written);
  }
  return true;
}

}  // namespace

void OutputFiles::add(const std::string& name, Writer writer) {
  const auto refuse = [&](const std::string& why) {
    fail("cannot write ", printable(name), ": ", why);
  };
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (error && error != std::errc::no_such_file_or_directory) refuse(error.message());
  if (fs::is_directory(status)) refuse("it is a folder");
  if (fs::exists(status) && access(name.c_str(), W_OK) != 0) refuse(std::strerror(errno));
  if (!fs::exists(status) && fs::path(name).parent_path() == "/dev")
    refuse("this run has several files, so -out must name a file and not a device");
  for (const std::string& input : inputs_) {
    if (fs::equivalent(input, name, error)) refuse("it is an input of this run");
  }
  File file{name, end_of_links(fs::absolute(name)), {}, std::move(writer)};
  if (names_descriptor(file.path)) {
    file.descriptor = std::stoi(file.path.filename().string());
  } else if (!fs::is_other(status)) {
    file.draft = file.path.parent_path() / join(".gramsci_kokkos.", getpid(), '.', files_.size());
    if (!std::ofstream(file.draft)) refuse(std::strerror(errno));
    fs::remove(file.draft);
  }
  files_.push_back(std::move(file));
}

void OutputFiles::write_drafts() const {
  for (const File& file : files_) {
    bool is_written = false;
    if (file.descriptor >= 0) {
      is_written = write_to_descriptor(file.descriptor, file.writer);
    } else {
      std::ofstream stream(file.draft.empty() ? file.path : file.draft);
      file.writer(stream);
      stream.close();
      is_written = stream.good();
    }
    if (!is_written) fail("cannot write ", printable(file.name), ": ", std::strerror(errno));
    if (!file.draft.empty() && fs::exists(file.path))
      fs::permissions(file.draft, fs::status(file.path).permissions());
  }
}

void OutputFiles::write() const {
  std::vector<std::string> paths;
  for (const File& file : files_) {
    if (!file.draft.empty()) paths.push_back(file.draft.string());
  }
  const Drafts drafts(std::move(paths));
  write_drafts();
  for (const File& file : files_) {
    if (file.draft.empty()) continue;
    // A new file would part the name from its hard links.
    if (fs::exists(file.path) && fs::hard_link_count(file.path) > 1) {
      fs::copy_file(file.draft, file.path, fs::copy_options::overwrite_existing);
    } else {
      fs::rename(file.draft, file.path);
    }
  }
}

}  // namespace gramsci
