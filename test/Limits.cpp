// A program of its own, since it needs MPI as users have it: under MPI_Init, and without the tests'
// stand-ins. With the argument "starve", the last rank's `new` fails in the middle of a solve.

#include "support/Fields.hpp"

#include <catch2/catch_session.hpp>

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>
#include <vector>

namespace {
std::atomic<bool> is_starving = false;
}

// nvcc would take these for the device too.
#ifndef __CUDA_ARCH__
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  void* const memory = is_starving ? nullptr : std::malloc(bytes + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif

namespace test {
namespace {

const tdma::Tridiagonal matrix{1, 4, 1};

TEST_CASE("Under MPI_Init, other threads are refused") {
  const Field x = filled(3, 9, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = true});
  std::vector<std::string> errors;
  std::thread([&] {
    errors = {error_of([&] { return tdma::Plan(Exec(), MPI_COMM_WORLD, x); }),
              error_of([&] { tdma::solve(plan, matrix, x); }),
              error_of([&] { return tdma::check(plan); }),
              error_of([&] { return tdma::factor(plan, matrix); })};
  }).join();
  for (const std::string& error : errors)
    CHECK_THAT(error, ContainsSubstring("MPI_THREAD_MULTIPLE"));
  tdma::solve(plan, matrix, x);
  CHECK(tdma::check(plan).ok());
  CHECK(distance(x, 1) < 1e-15);
}

#ifdef MPICH
TEST_CASE("One plan too many is refused, and MPI goes on") {
  const Field x = filled(1, 2, 6);
  std::vector<tdma::Plan<double, Exec>> plans;
  CHECK_THAT(error_of([&] {
               while (plans.size() < 20000)
                 plans.emplace_back(Exec(), MPI_COMM_WORLD, x, tdma::Options{.cyclic = true});
             }),
             ContainsSubstring("too many plans"));
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  CHECK(handler == MPI_ERRORS_ARE_FATAL);
  plans.pop_back();
  plans.emplace_back(Exec(), MPI_COMM_WORLD, x, tdma::Options{.cyclic = true});
  tdma::solve(plans.back(), matrix, x);
  CHECK(distance(x, 1) < 1e-15);
}
#endif

/// A program that catches the failure and goes on would wait for ever, and so would the others.
void starve() {
  const Field x = filled(3, 9, 6);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  try {
    is_starving = is_last_rank();
    tdma::solve(plan, matrix, x);
  } catch (const std::bad_alloc&) {
    is_starving = false;
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int status = 1;
  if (argc > 1 && argv[1] == std::string_view("starve")) {
    test::starve();
  } else {
    Catch::Session session;
    session.configData().runOrder = Catch::TestRunOrder::Declared;
    status = session.run();
  }
  MPI_Finalize();
  return status;
}
