#include "Support.hpp"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

namespace test::reader {
namespace {

class TextFile {
 public:
  explicit TextFile(const std::string& text) { std::ofstream(path, std::ios::binary) << text; }
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() { unlink(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / join("catalogue.", getpid());
};

Catalogue read(const std::string& text) { return read_catalogue(TextFile(text).path); }

constexpr std::array saved_forms{
    "1.5 -2 300 0.5\n4 5 6.25 1\n",
    "1.5\t-2\t300\t0.5\r\n4\t5\t6.25\t1",
    "1.5 -2 300 0.5\r4 5 6.25 1\r",
    "\xEF\xBB\xBF"
    "1.5,-2,300,0.5\n4, 5, 6.25, 1,\n,,,\n",
    "# a survey\n\n   1.5   -2   300   0.5  # first\n  \n  # more\n 4 5 6.25 1\n\n",
    "+0.15D+01 -2. 3.0d2 .5 17 a\n4 5E0 6.25 1 18 b\n",
    "Mock 3 of 10\n\nX,Y,Z,Weight\n\"1.5\",\"-2\",\"300\",\"0.5\"\n4,5,6.25,1\n",
    "x;y;z;w\n1,5;-2;300;0,5\n4;5;6,25;1\n",
    "id,w,z [Mpc],y [Mpc],x [Mpc]\n0,0.5,300,-2,1.5\n1,1,6.25,5,4\n",
    ",x,y,z,w\n0,1.5,-2,300,0.5\n1,4,5,6.25,1\n"};

}  // namespace

TEST_CASE("A catalogue is the same however it was saved") {
  for (const std::string text : saved_forms) {
    CAPTURE(text);
    const Catalogue own = read(text);
    CHECK(own.positions == std::vector<std::array<double, 3>>{{1.5, -2, 300}, {4, 5, 6.25}});
    CHECK(own.weights == std::vector{0.5, 1.0});
  }
  CHECK(read("1 2 3\n4 5 6\n").weights.empty());
}

TEST_CASE("A malformed or ambiguous catalogue is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "has no line of numbers"},
      {"x y z\n", "has no line of numbers"},
      {"1 2 3\n\n4 5\n", "line 3: it has 2 columns"},
      {"1 2 3 1\n4 5 6\n", "line 2: it has no weight"},
      {"1 2 3\n4 5 6 1\n", "line 2: it has a weight"},
      {"nan 2 3\n", "line 1: column 1 is 'nan'"},
      {"1 2 3\n4 5 1e999\n", "line 2: column 3 is '1e999'"},
      {"1 2 3\n4 5x 6\n", "line 2: column 2 is '5x'"},
      {"#DIV/0!,2,3\n4,5,6\n", "line 1: column 1 is '#DIV/0!'"},
      {"1,2,3,#N/A\n", "line 1: column 4 is '#N/A'"},
      {"1,,3,4\n", "line 1: column 2 is empty"},
      {"1,5 2,5 3,5\n", "line 1: both blanks and commas"},
      {"1,5;2.5;3\n", "line 1: '2.5' has a point"},
      {"1 2 3\nx y z\n4 5 6\n", "line 2: column 1 is 'x'"},
      {"RA,Dec,z\n1,2,3\n", "needs Cartesian"},
      {"1 2 3 1\n4 5 6 -1\n", "weights sum to zero"},
      {std::string("1\0 \0", 4), "not plain text"},
      {"1 2 3\n" + std::string(200000, '7'), "line 2: it has over 65536 characters"}};
  for (const auto& [text, message] : cases) {
    CHECK_THROWS_WITH(read(text), ContainsSubstring(message) && ContainsSubstring("catalogue."));
  }
  CHECK_THROWS_WITH(read_catalogue("no/such/file"), ContainsSubstring("cannot read no/such/file"));
}

TEST_CASE("Labels are whole numbers, one for each point") {
  const auto labels = [](const std::string& text) { return read_labels(TextFile(text).path, 3); };
  CHECK(labels("region\r\n2\r\n-1\r\n1.0\r\n") == std::vector{2, 0, 1});
  CHECK_THROWS_WITH(labels("1\n2\n"), ContainsSubstring("2 labels but its catalogue has 3"));
  CHECK_THROWS_WITH(labels("1\n2.5\n3\n"), ContainsSubstring("line 2: the label is 2.5"));
  CHECK_THROWS_WITH(labels("1\n2 2\n3\n"), ContainsSubstring("line 2: it has 2 columns"));
}

TEST_CASE("A damaged file gives finite points, or a message of one line that names it") {
  constexpr std::string_view letters = "0123456789+-.,;eEdD \t\r\n\"#xnai\xFF\x01";
  std::mt19937 engine(2026);
  int refused = 0;
  constexpr int trials = 3000;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = saved_forms.at(engine() % saved_forms.size());
    for (auto edits = 1 + engine() % 3; edits > 0; --edits) {
      const std::size_t place = engine() % text.size();
      const std::size_t cut = engine() % 3;
      const std::size_t added = engine() % 3;
      text.replace(place, cut, added, letters[engine() % letters.size()]);
    }
    CAPTURE(text);
    try {
      const Catalogue own = read(text);
      CHECK(!own.positions.empty());
      CHECK((own.weights.empty() || own.weights.size() == own.positions.size()));
      for (const auto& x : own.positions) CHECK(std::isfinite(x[0] + x[1] + x[2]));
    } catch (const PascalTDMA::Error& error) {
      ++refused;
      CHECK_THAT(error.what(), ContainsSubstring("catalogue.") && !ContainsSubstring("\n") &&
                                   !ContainsSubstring("\r"));
    }
  }
  CHECK((refused > trials / 10 && refused < trials * 9 / 10));
}

}  // namespace test::reader
