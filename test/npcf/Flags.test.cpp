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
  CHECK(flags.settings.theta_pixels * flags.settings.phi_pixels == 8 * 32);
  CHECK(parse("-validate").validate == 1e-10);
  CHECK(parse("-validate 1e-6").validate == 1e-6);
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
      {"-box 50 -nmu 2", "only 1 mu bin"},
      {"-ntheta 200 -nphi 200", "pixels is 40000"},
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
