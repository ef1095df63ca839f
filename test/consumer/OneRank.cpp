#include <PascalTDMA.hpp>

#include <cstdio>
#include <string>

namespace tdma = PascalTDMA;

namespace {

/// Empty if cyclic lines of 1, 4, 1 turn 6 into 1.
std::string fault_of(tdma::Pivoting pivoting) {
  const Kokkos::View<double**> x("x", 5, 9);
  Kokkos::deep_copy(x, 6);
  try {
    const tdma::Plan plan(Kokkos::DefaultExecutionSpace(), x,
                          {.cyclic = true, .pivoting = pivoting});
    tdma::solve(plan, tdma::Tridiagonal{1, 4, 1}, x);
    if (const tdma::Status status = tdma::check(plan); !status.ok()) return status.message();
    // The parent may compile with -ffast-math.
    tdma::solve(plan, tdma::Tridiagonal{0, 0, 0}, Kokkos::View<double**>("zeros", 5, 9));
    if (tdma::check(plan).ok()) return "a zero matrix passed";
  } catch (const tdma::Error& error) {
    return error.what();
  }
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  int right = 0;
  for (int cell = 0; cell < 45; ++cell)
    right += Kokkos::abs(host(cell / 9, cell % 9) - 1) < 1e-15 ? 1 : 0;
  return right == 45 ? "" : "a wrong solution";
}

std::string fault_of_float_plan() {
  try {
    const tdma::Plan plan(Kokkos::DefaultExecutionSpace(), Kokkos::View<float*>("x", 9));
  } catch (const tdma::Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string plain = fault_of(tdma::Pivoting::none);
  const std::string pivoted = fault_of(tdma::Pivoting::partial);
  std::printf("without pivoting: '%s'; with: '%s'\n", plain.c_str(), pivoted.c_str());
#ifdef WITHOUT_FLOAT
  if (fault_of_float_plan().find("no kernels in float precision") == std::string::npos) return 1;
#else
  if (!fault_of_float_plan().empty()) return 1;
#endif
  return plain.empty() && pivoted.empty() ? 0 : 1;
}
