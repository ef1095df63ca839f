#pragma once

#include <Kokkos_Core.hpp>

#include <functional>
#include <stdexcept>

namespace test {

/// What some work queues on an instance, as a CUDA graph.
class Graph {
 public:
  Graph(const Kokkos::Cuda& exec, const std::function<void()>& work) : stream_(exec.cuda_stream()) {
    require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    work();
    require(cudaStreamEndCapture(stream_, &graph_));
    require(cudaGraphInstantiateWithFlags(&replay_, graph_, 0));
  }

  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  ~Graph() {
    cudaGraphExecDestroy(replay_);
    cudaGraphDestroy(graph_);
  }

  void launch() const { require(cudaGraphLaunch(replay_, stream_)); }

 private:
  static void require(cudaError_t code) {
    if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
  }

  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t replay_ = nullptr;
};

}  // namespace test
