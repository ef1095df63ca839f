#include "Drafts.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace gramsci {
namespace {

std::atomic<const std::vector<std::string>*> open_drafts = nullptr;

void remove_drafts() {
  if (const auto* const paths = open_drafts.load()) {
    for (const std::string& path : *paths) unlink(path.c_str());
  }
}

void end_without_drafts(int signal) {
  remove_drafts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

Drafts::Drafts(std::vector<std::string> paths) : paths_(std::move(paths)) {
  for (const int signal : std::array{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
                                     SIGUSR2, SIGXCPU, SIGXFSZ}) {
    // One that is ignored, as under nohup, or that MPI handles, does not end the program.
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_DFL) signals_.push_back(signal);
  }
  open_drafts = &paths_;
  for (const int signal : signals_) std::signal(signal, end_without_drafts);
}

Drafts::~Drafts() {
  remove_drafts();
  for (const int signal : signals_) std::signal(signal, SIG_DFL);
  open_drafts = nullptr;
}

}  // namespace gramsci
