#pragma once

#include <string>
#include <vector>

namespace gramsci {

/// Removes these files at the end of its scope, or when a signal ends the program before that. Only
/// one may exist at a time.
class Drafts {
 public:
  explicit Drafts(std::vector<std::string> paths);
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts();

 private:
  std::vector<std::string> paths_;
  std::vector<int> signals_;
};

}  // namespace gramsci
