#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace test {

/// What `work` prints on stderr.
std::string stderr_of(const auto& work) {
  std::FILE* const file = std::tmpfile();
  const int original = dup(STDERR_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  work();
  dup2(original, STDERR_FILENO);
  close(original);
  std::string text(lseek(fileno(file), 0, SEEK_END), ' ');
  text.resize(pread(fileno(file), text.data(), text.size(), 0));
  std::fclose(file);
  return text;
}

}  // namespace test
