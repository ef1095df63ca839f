#pragma once

#include <PascalTDMA/detail/Index.hpp>

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace PascalTDMA::detail {

/// The part of a buffer of 4-byte words that belongs to each rank.
struct Blocks {
  std::vector<int> counts;
  std::vector<int> offsets;
};

/// A private duplicate of the user's communicator, and the collectives that the library uses.
/// The default stands for one rank and never calls MPI.
class Communicator {
 public:
  Communicator() = default;
  explicit Communicator(MPI_Comm comm);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  bool uses_mpi() const { return comm_ != MPI_COMM_NULL; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// " (rank 2 of 4)", to end a message; empty without MPI.
  std::string where() const;

  void minimum(std::span<Index> values) const;
  Index minimum(Index value) const;
  void bitwise_or(std::span<std::uint32_t> words) const;
  std::vector<Index> gather_from_all(Index value) const;
  std::string broadcast(std::string text, int root) const;
  void all_to_all(const void* send, const Blocks& sent, void* receive,
                  const Blocks& received) const;

  /// The text of the lowest rank that has any.
  std::string first_message(const std::string& text) const;

  /// Runs `work` on each rank. If it throws on any, all throw the same Error.
  void together(const std::function<void()>& work) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace PascalTDMA::detail
