#include "Support.hpp"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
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

CatalogueFile read_file(const std::string& text, const std::string& columns = "",
                        std::optional<double> omega_m = {}) {
  ColumnRequest request;
  if (!columns.empty()) request.words = column_words("-columns", columns);
  return read_catalogue(TextFile(text).path, request, omega_m);
}

Catalogue read(const std::string& text) { return read_file(text).catalogue; }

using Points = std::vector<std::array<double, 3>>;

constexpr std::array saved_forms{
    "1.5 -2 300 0.5\n4 5 6.25 1\n",
    "1.5\t-2\t300\t0.5\r\n4\t5\t6.25\t1",
    "1.5 -2 300 0.5\r4 5 6.25 1\r",
    "\xEF\xBB\xBF"
    "1.5,-2,300,0.5\n4, 5, 6.25, 1,\n,,,\n",
    "# a survey\n\n   1.5   -2   300   0.5  # first\n  \n  # more\n 4 5 6.25 1\n\n",
    "+0.15D+01 -2. 3.0d2 .5 17 a\n4 5E0 6.25 1 18 b\n",
    "Mock 3 of 10\n\nX,Y,Z,Weight\n\"1.5\",\"-2\",\"300\",\"0.5\"\n4,5,6.25,1\n",
    "2 galaxies,,,\nx,y,z,w\n1.5,-2,300,0.5\n4,5,6.25,1\n",
    "# columns: id x y z w\n# seed 42\n7 1.5 -2 300 0.5\n8 4 5 6.25 1\n",
    "\tx\ty\tz\tw\n0\t1.5\t-2\t300\t0.5\n1\t4\t5\t6.25\t1\n",
    "\tx\ty\tz\tw\n\t1.5\t-2\t300\t0.5\n\t4\t5\t6.25\t1\n",
    "name\tx\ty\tz\tw\nNGC 12\t1.5\t-2\t300\t0.5\nM87\t4\t5\t6.25\t1\n",
    "x;y;z;w\n1,5;-2;300;0,5\n4;5;6,25;1\n",
    "id,w,z [Mpc],y [Mpc],x [Mpc]\n0,0.5,300,-2,1.5\n1,1,6.25,5,4\n",
    "# id X [h^-1 Mpc] Y (Mpc) Z[Mpc, comoving] W\n7 1.5 -2 300 0.5\n8 4 5 6.25 1\n",
    "z y x w\nMpc Mpc Mpc none\n# sorted\n300 -2 1.5 0.5\n6.25 5 4 1\n",
    "# made by my code\n1.5 -2 300 0.5\n4 5 6.25 1\n",
    "# galaxies of a slice in z\n1.5 -2 300 0.5\n4 5 6.25 1\n",
    "name kind x y z w\nM31 spiral 1.5 -2 300 0.5\nM87 giant 4 5 6.25 1\n",
    "x,y,z,w,note\n1.5,-2,300,0.5,\n4,5,6.25,1,\"near, bright\"\n",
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

TEST_CASE("Only exact names choose the columns") {
  for (const std::string text :
       {"# id x y z\n9 1 2 3\n", "x y z vx vy vz\n1 2 3 4 5 6\n", "x y z id\n1 2 3 4\n",
        "#x,y,z,mass\n1,2,3,4\n", "ra dec z_obs x y z\n7 8 9 1 2 3\n"}) {
    CAPTURE(text);
    CHECK(read(text).positions == Points{{1, 2, 3}});
    CHECK(read(text).weights.empty());
  }
  CHECK(read("x y z WEIGHT_FKP WEIGHT\n1 2 3 4 5\n").weights == std::vector{5.0});
}

TEST_CASE("Columns are chosen by name or number, and the weight may be a product") {
  const std::string text = "# id pos_x pos_y pos_z A B\n9 1 2 3 4 5\n";
  const CatalogueFile named = read_file(text, "POS_X,pos_y,4,a*b");
  CHECK(named.catalogue.positions == Points{{1, 2, 3}});
  CHECK(named.catalogue.weights == std::vector{20.0});
  CHECK(named.columns.description ==
        "x = 2 (pos_x), y = 3 (pos_y), z = 4 (pos_z), weight = 5 (A) * 6 (B)");
  CHECK(read_file(text, "4,3,2").catalogue.positions == Points{{3, 2, 1}});
  CHECK(read_file(text, "4,3,2").columns.description == "x = 4, y = 3, z = 2, no weight");
  CHECK(read_file("# x y z in Mpc\n1 2 3\n", "1,2,3").catalogue.positions == Points{{1, 2, 3}});
  CHECK_THAT(read_file("a\x01 b c\n1 2 3\n", "1,2,3").columns.description,
             ContainsSubstring("(a\\x01)"));
  CHECK_THROWS_WITH(read_file(text, "pos_x,pos_y,c"), ContainsSubstring("only id, pos_x"));
  CHECK_THROWS_WITH(read_file(text, "1,2,7"), ContainsSubstring("6 columns without names"));
  CHECK_THROWS_WITH(read_file(text, "pos_x,pos_y,2"), ContainsSubstring("column 2 twice"));
  CHECK_THROWS_WITH(read_file(text + "9 2 3 4 5\n", "2,3,4"),
                    ContainsSubstring("line 3: it has 5"));
}

TEST_CASE("Points on the sky need a cosmology, and sound values") {
  const Points expected{Cosmology(0.3).position({10, 20, 0.5})};
  for (const std::string text :
       {"10 20 0.5\n", "# Z DEC RA\n0.5 20 10\n", "x y RA[deg] Dec[deg] redshift\n1 2 10 20 0.5\n"})
    CHECK(read_file(text, "", 0.3).catalogue.positions == expected);
  CHECK_THROWS_WITH(read_file("ra dec z\n1 2 3\n", "1,2,3"), ContainsSubstring("give -omegam"));
  CHECK_THROWS_WITH(read_file("x y z\n1 2 3\n", "x,y,z", 0.3), ContainsSubstring("are x and y"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x y z\n1 2 3\n", "is called ra"},
      {"1 2 3\n1 -90.5 3\n", "line 2: the declination is -90.5"},
      {"400 2 3\n", "the right ascension is 400"},
      {"1 2 -0.01\n", "the redshift is -0.01"},
      {"1 2 15000\n", "the redshift is 15000"}};
  for (const auto& [text, message] : cases)
    CHECK_THROWS_WITH(read_file(text, "", 0.3), ContainsSubstring(message));
}

TEST_CASE("A malformed or ambiguous catalogue is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "has no line of numbers"},
      {"x y z\n", "has no line of numbers"},
      {"1 2 3\n\n4 5\n", "line 3: it has 2 columns"},
      {"1 2 3 1\n4 5 6\n", "line 2: it has no weight"},
      {"1 2 3\n4 5 6 1\n", "line 2: it has a weight"},
      {"x,y,z\n1,n/a,n/a\n4,5,6\n", "line 2: it has too few numbers"},
      {"x y z wtot\n1 2 3 4\n", "give -columns x,y,z,wtot"},
      {"# x y z vx vy vz at 0.5\n1 2 3 4 5 6\n", "line 1 has 8 names"},
      {"nan 2 3\n", "line 1: column 1 is 'nan'"},
      {"1 2 3\n4 5 1e999\n", "line 2: column 3 is '1e999'"},
      {"1 2 3\n4 5x 6\n", "line 2: column 2 is '5x'"},
      {"#DIV/0!,2,3\n4,5,6\n", "line 1: column 1 is '#DIV/0!'"},
      {"1,2,3,#N/A\n", "line 1: column 4 is '#N/A'"},
      {"1,,3,4\n", "line 1: column 2 is empty"},
      {"1,5 2,5 3,5\n", "use one separator"},
      {"1,5;2.5;3\n", "line 1: '2.5' has a point"},
      {"1 2 3\nx y z\n4 5 6\n", "line 2: column 1 is 'x'"},
      {"RA,Dec,z\n1,2,3\n", "give -omegam"},
      {"# ra dec z\n1 2 3\n", "give -omegam"},
      {"id pos_x pos_y pos_z\n1 2 3 4\n", "with -columns"},
      {"x,y,z,weight\n1,2,3,\n", "line 2: column 4 is empty"},
      {"x,y,z,weight\n1,2,3\n", "line 1 has 4 names"},
      {"# x y z\n1 2 3 4\n", "line 1 has 3 names"},
      {"x y z WEIGHT_FKP\n1 2 3 4\n", "give -columns x,y,z,WEIGHT_FKP"},
      {"ra dec Z x y z\n1 2 3 4 5 6\n", "column 3 (Z) or column 6 (z)"},
      {"name x y z\nM31 1 2 3\nNGC 7 1 2 3\n", "line 3: it has 5 columns"},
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
  CHECK(labels("region\r\n2\r\n-1\r\n1.0\r\n") == std::vector{2, -1, 1});
  CHECK(labels("0\n10001\n1e30\n") == std::vector{0, 10001, std::numeric_limits<int>::max()});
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
