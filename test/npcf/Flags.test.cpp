#include "Numbers.hpp"
#include "Support.hpp"

#include <iterator>
#include <sstream>

namespace test::flags {
namespace {

Flags parse(const std::string& line, const std::vector<std::string>& more = {}) {
  std::istringstream text("gramsci_kokkos " + line);
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  words.insert(words.end(), more.begin(), more.end());
  return parse_flags(words);
}

constexpr const char* least = "-gal g -rmax 10 -nbins 4 -2pcf ";

}  // namespace

TEST_CASE("Flags have GRAMSCI's defaults and forms") {
  const Flags flags = parse(std::string(least) + "-4pcf -box 50,60,7d1 --kokkos-num-threads=1");
  CHECK(flags.out == "result.txt");
  CHECK(flags.modes == std::vector{Mode::pairs, Mode::tetrahedra});
  CHECK(flags.settings.box == std::array{50.0, 60.0, 70.0});
  CHECK(parse(least, {"-rmax=20", "--nbins", "7"}).settings.rmax == 20);
  CHECK(parse(least, {"-nbins", "7"}).settings.bins == 7);
  CHECK(parse(least, {"-out", "-log"}).out == "-log");
  CHECK(parse(least, {"-validate", "-3pcf"}).validate == 1e-10);
  CHECK_NOTHROW(parse(std::string(least) + "-invariant -exactparity -ntheta 200 -nphi 200"));
  CHECK_THAT(parse("-help").answer, ContainsSubstring(".jkcov"));
  CHECK(parse("-validate").validate == 1e-10);
  CHECK(parse("-validate 1e-6").validate == 1e-6);
}

TEST_CASE("The randoms have the columns of the galaxies, unless they are given their own") {
  using Words = std::vector<std::string>;
  const std::string both = std::string(least) + "-ran r -columns ra,2,Z,a*b*7 -omegam 0.3";
  CHECK(parse(both).omega_m == 0.3);
  CHECK(parse(both).random_columns.words == Words{"ra", "2", "Z", "a", "b", "7"});
  const Flags flags = parse(both, {"-rancolumns", "1, 2, 3"});
  CHECK(flags.galaxy_columns.words.size() == 6);
  CHECK(flags.random_columns.words == Words{"1", "2", "3"});
}

TEST_CASE("A wrong flag is named") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-rma 3", "'-rma' is not a flag"},
      {"stray", "'stray' is not a flag"},
      {"-out", "-out needs a value"},
      {"-rmin nan", "-rmin is 'nan'"},
      {"-rmin 10", "must be above rmin"},
      {"-nbins 2.5", "whole number"},
      {"-nbins 128", "from 1 to 127"},
      {"-nmu 0", "mu bins is 0"},
      {"-log", "logarithmic bins need"},
      {"-box 20", "half the box"},
      {"-box 30 -3pcf", "a quarter of the box"},
      {"-box 50,50", "L or Lx,Ly,Lz"},
      {"-log=no", "-log takes no value"},
      {"-out=", "-out needs a value"},
      {"-rmin -1", "at least 0"},
      {"-rmin 0x1", "must be a number"},
      {"-columns x,y", "three coordinates"},
      {"-columns x,y,z,w,v", "three coordinates"},
      {"-columns x,y,z*w", "three coordinates"},
      {"-columns x*y,z,w", "three coordinates"},
      {"-columns x,y,z,w*", "three coordinates"},
      {"-columns 0,1,2", "by number from 1"},
      {"-rancolumns x,y,z", "-rancolumns needs -ran"},
      {"-omegam 0", "above 0 and at most 1"},
      {"-omegam 31", "above 0 and at most 1"},
      {"-omegam 0.3 -box 50", "not for -box"},
      {"-ran r -njk 4 -jkgal labels", "both catalogues"},
      {"-ran r -njk 4 -jkran labels", "both catalogues"},
      {"-njk 4", "-njk needs -ran"},
      {"-ran r -njk 1", "regions is 1"},
      {"-ran r -njk 10001", "from 2 to 10000"},
      {"-ran r -njk 4 -box 50", "needs -jkgal"},
      {"-jkgal labels", "need -njk"},
      {"-4pcf -nbins 100", "bytes"}};
  for (const auto& [words, message] : cases)
    CHECK_THROWS_WITH(parse(least + words), ContainsSubstring(message));
  CHECK_THROWS_WITH(parse("-gal g -rmax 10 -nbins 4"), ContainsSubstring("at least one of"));
  CHECK_THROWS_WITH(parse("-gal g -nbins 4 -2pcf"), ContainsSubstring("-rmax is required"));
}

TEST_CASE("The command in the header stays text on one line") {
  CHECK(parse(least, {"-out", "it's\n1 $x"}).command ==
        std::string("gramsci_kokkos ") + least + R"(-out 'it'\''s\x0a1 $x')");
}

TEST_CASE("Numbers are read to the last bit") {
  CHECK(to_number("0.1") == 0.1);
  CHECK(to_number("-1234.5678901234") == -1234.5678901234);
  CHECK(to_number("0.30000000000000004") == 0.30000000000000004);
  CHECK(to_number("9007199254740993.5") == 9007199254740994.0);
  for (const char* text : {"", "-", ".", "-.", "1.2.3", "--1", "+-1", " 1", "1,5", "1e"})
    CHECK_FALSE(to_number(text));
}

TEST_CASE("Numbers are written as Fortran's E14.7") {
  const std::vector<std::pair<double, std::string>> cases{{0, " 0.0000000E+00"},
                                                          {-0.0, " 0.0000000E+00"},
                                                          {1.018239e-3, " 0.1018239E-02"},
                                                          {-0.99999996, "-0.1000000E+01"},
                                                          {26, " 0.2600000E+02"}};
  for (const auto& [number, expected] : cases) {
    std::string text;
    append_number(text, number);
    CHECK(text == expected);
  }
}

}  // namespace test::flags
