#include "OutputFiles.hpp"

#include "Support.hpp"

#include <unistd.h>

#include <fstream>

namespace test::output_files {

TEST_CASE("Results go through links, and leave no draft") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / join("results.", getpid());
  fs::create_directory(folder);
  std::ofstream(folder / "old") << "old";
  fs::create_hard_link(folder / "old", folder / "hard");
  fs::create_symlink("absent", folder / "soft");
  OutputFiles files;
  for (const char* name : {"hard", "soft"})
    files.add(folder / name, [name](std::ostream& file) { file << name; });
  files.write();
  const auto word_in = [&](const char* name) {
    std::string word;
    std::ifstream(folder / name) >> word;
    return word;
  };
  CHECK(word_in("old") == "hard");
  CHECK(word_in("absent") == "soft");
  CHECK(fs::is_symlink(folder / "soft"));
  CHECK(fs::remove_all(folder) == 5);
}

}  // namespace test::output_files
