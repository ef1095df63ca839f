#pragma once

#include "Checks.hpp"
#include "HistogramLayout.hpp"
#include "Kernels.hpp"
#include "TaskQueue.hpp"

#include <algorithm>

#include <functional>
#include <iomanip>
#include <memory>

namespace PascalTDMA::npcf::detail {

struct Budget {
  Index scratch_bytes = 44 << 10;          ///< of a team
  Index histogram_bytes = Index{1} << 28;  ///< of all copies, if there are several
  Index list_bytes = Index{1} << 30;       ///< of all workers, if there are several teams
  Index most_marked = ThreadWorker::most_marked;
  double launch_seconds = 0.4;
};

/// One count, whose settings have been checked. `Schedule` is OnThreads or OnWarps.
template <class Schedule>
class Counter {
 public:
  Counter(const Exec& exec, const Communicator& comm, Mode mode, const Settings& settings,
          const Budget& budget = {})
      : exec_(exec), comm_(comm), mode_(mode), settings_(settings), budget_(budget) {}

  /// Each rank's own work runs `together`, so that an error on one strands no other.
  Counts count(const Catalogue& galaxies, const Catalogue& randoms) {
    require_agreement(comm_, mode_, galaxies, randoms, settings_);
    std::vector<HubCost> costs;
    std::vector<double> neighbours;
    comm_.together([&] {
      prepare(galaxies, randoms);
      costs = search_costs();
      if (mode_ != Mode::pairs) neighbours = count_neighbours(costs);
    });
    comm_.sum(neighbours);
    const Index workers = comm_.minimum(launch_.workers);
    std::vector<double> words;
    comm_.together([&] {
      if (mode_ != Mode::pairs) allot_lists(neighbours, costs);
      count_tuples(queue(std::move(costs), workers));
      words = sum_of_copies();
    });
    comm_.sum(words);
    Counts counts;
    comm_.together([&] { counts = tables_->layout.counts(words, *scales_); });
    return counts;
  }

 private:
  static constexpr bool on_threads = std::is_same_v<Schedule, OnThreads>;

  struct Tables {
    Tables(const Exec& exec, Mode mode, const Settings& settings)
        : layout(mode, settings),
          radial(exec, settings),
          by_digits(on_device(exec, "PascalTDMA::npcf::cells", layout.table().by_digits)) {}

    HistogramLayout layout;
    RadialTable radial;
    Kokkos::View<int*> by_digits;
  };

  template <class T>
  Kokkos::View<T*> allocate(const std::string& label, Index count) const {
    return Kokkos::View<T*>(
        Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, "PascalTDMA::npcf::" + label),
        count);
  }

  void prepare(const Catalogue& galaxies, const Catalogue& randoms) {
    scales_ = std::make_unique<WeightScales>(galaxies, randoms, settings_.regions);
    if (randoms.positions.empty()) require_filled_box(galaxies, settings_);
    launch_.workers = Schedule::workers(exec_);
    try {
      tables_ = std::make_unique<Tables>(exec_, mode_, settings_);
      allot_histograms();
    } catch (const std::exception&) {
      fail(std::fixed, std::setprecision(0), "the cells need ", cell_bytes(mode_, settings_),
           " bytes, which are not free; take fewer bins or regions");
    }

    points_ = std::make_unique<SortedPoints>(exec_, galaxies, randoms, *scales_, settings_);
    if (launch_.kept_slots > 0) hub_regions_ = to_host(points_->regions(), points_->count());
    const auto [x, y, z] = settings_.box;
    search_ = {points_->list(),
               points_->grid(),
               {settings_.rmin * settings_.rmin,
                settings_.rmax * settings_.rmax,
                {x, y, z},
                is_periodic(settings_)},
               tables_->radial.bins()};
  }

  void allot_histograms() {
    constexpr Index word = sizeof(double);
    const auto digits = tables_->layout.by_digits();
    has_digit_places_ =
        on_threads && digits && digits->words() * word * launch_.workers <= budget_.histogram_bytes;
    launch_.shape = has_digit_places_ && digits ? *digits : tables_->layout.by_cells();
    launch_.words = launch_.shape.words();
    // Copies share no cache line.
    launch_.stride = round_up(launch_.words, 16) + 16;
    const Index bytes = launch_.stride * word;
    const Index scratch = std::min<Index>(
        budget_.scratch_bytes, Schedule::most_scratch(PascalTDMA::detail::gpu_limits(exec_)));
    const int lane_sums = std::max(settings_.bins, LaneSums::least_rows) * LaneSums::columns;
    if (mode_ == Mode::triangles && settings_.mu_bins == 1 &&
        word * lane_sums * Schedule::workers_per_team <= scratch)
      launch_.lane_sums = lane_sums;
    launch_.in_scratch = launch_.lane_sums == 0 && bytes <= scratch;
    // Pairs and triangles have few slots, and gain nothing from this.
    if (!launch_.in_scratch && settings_.regions > 0 && vertices_of(mode_) == 4)
      launch_.kept_slots = static_cast<int>(std::min(launch_.shape.slots(), scratch / word));
    launch_.copies = std::clamp<Index>(budget_.histogram_bytes / bytes, 1,
                                       launch_.workers / Schedule::workers_per_team);
    histograms_ = allocate<double>("histograms", launch_.copies * launch_.stride);
    Kokkos::deep_copy(exec_, histograms_, 0.0);
    launch_.histograms = histograms_.data();
  }

  template <class T>
  std::vector<T> to_host(const Kokkos::View<T*>& view, Index count) const {
    std::vector<T> values(count);
    Kokkos::deep_copy(exec_, Kokkos::View<T*, Kokkos::HostSpace>(values.data(), count),
                      Kokkos::subview(view, std::pair<Index, Index>(0, count)));
    exec_.fence("PascalTDMA::npcf::values copied");
    return values;
  }

  std::vector<HubCost> search_costs() const {
    constexpr double finding_ranges = 200;
    const auto counts = allocate<double>("candidates", points_->count());
    PascalTDMA::detail::for_each_index("PascalTDMA::npcf::count candidates", exec_,
                                       points_->count(), CountCandidates{search_, counts.data()});
    std::vector<HubCost> costs;
    costs.reserve(points_->count());
    for (const double count : to_host(counts, points_->count()))
      costs.push_back({finding_ranges + count, 0});
    return costs;
  }

  /// Of this rank's hubs, and 0 for the others.
  std::vector<double> count_neighbours(const std::vector<HubCost>& costs) const {
    const auto counts = allocate<double>("neighbours", points_->count());
    Kokkos::deep_copy(exec_, counts, 0.0);
    TaskQueue tasks = queue(costs, 1);
    run<false>("PascalTDMA::npcf::count neighbours", CountNeighbours{search_, counts.data()}, tasks,
               {});
    return to_host(counts, points_->count());
  }

  /// A dense clump gets fewer workers rather than more memory.
  void allot_lists(const std::vector<double>& neighbours, std::vector<HubCost>& costs) {
    for (std::size_t hub = 0; hub < costs.size(); ++hub) {
      const double n = neighbours[hub];
      costs[hub].tuples = n * n / 2 + (vertices_of(mode_) == 4 ? n * n * n / 6 : 0);
      if (mode_ == Mode::equilateral) costs[hub].search += n * settings_.bins;
    }
    // An odd multiple of a cache line keeps a list's arrays out of each other's cache sets.
    launch_.capacity = round_up(static_cast<Index>(std::ranges::max(neighbours)), 32) + 16;
    constexpr Index team = Schedule::workers_per_team;
    const Index bytes =
        2 * launch_.capacity *
        Index{PointList::all_reals * sizeof(double) + PointList::all_integers * sizeof(int)};
    launch_.workers = static_cast<int>(
        std::clamp<Index>(budget_.list_bytes / (team * bytes) * team, team, launch_.workers));
    const Index points = 2 * launch_.capacity * launch_.workers;
    reals_ = allocate<double>("neighbour lists", points * PointList::all_reals);
    integers_ = allocate<int>("neighbour lists", points * PointList::all_integers);
    if (vertices_of(mode_) == 4)
      launch_.marked = static_cast<int>(std::min(launch_.capacity, budget_.most_marked));

    thread_tables_ =
        allocate<std::byte>("tables of threads", launch_.workers * Schedule::table_bytes(launch_));
    Kokkos::deep_copy(exec_, thread_tables_, std::byte{0});
    // Vector loops read past a list's end, where a subnormal number would slow them.
    Kokkos::deep_copy(exec_, reals_, 0.0);
    launch_.tables = thread_tables_.data();
    launch_.reals = reals_.data();
    launch_.integers = integers_.data();
  }

  /// `workers` must be the same on all ranks. Each should get many Tasks in a launch.
  TaskQueue queue(std::vector<HubCost> costs, Index workers) const {
    double tests = 0;
    for (const HubCost& cost : costs) tests += cost.tuples;
    const double share = tests / static_cast<double>(workers * comm_.size());
    return {std::move(costs), std::min(share, Schedule::launch_tests / 2) / 16, comm_.rank(),
            comm_.size()};
  }

  void count_tuples(TaskQueue tasks) const {
    const auto count_with = [&](const char* label, const auto& body) {
      settings_.regions > 0 ? run<true>(label, body, tasks, settings_.progress)
                            : run<false>(label, body, tasks, settings_.progress);
    };
    const Settings& s = settings_;
    const int* const cells = has_digit_places_ ? nullptr : tables_->by_digits.data();
    const char* const triangles = "PascalTDMA::npcf::count triangles";
    if constexpr (on_threads) {
      if (mode_ == Mode::triangles && has_digit_places_)
        return count_with(triangles, CountTrianglesByDigits{search_});
    } else {
      if (launch_.lane_sums > 0) return count_with(triangles, CountTrianglesInRuns{search_, cells});
    }
    const auto with = [&]<bool HasAngles>() {
      if (mode_ == Mode::pairs) {
        count_with("PascalTDMA::npcf::count pairs",
                   CountPairs<HasAngles>{search_, s.mu_bins, s.multipoles});
      } else if (vertices_of(mode_) == 3) {
        count_with(triangles, CountTriangles<HasAngles>{search_, cells, s.mu_bins,
                                                        mode_ == Mode::equilateral});
      } else {
        count_with("PascalTDMA::npcf::count tetrahedra",
                   typename Schedule::template Tetrahedra<HasAngles>{
                       CountTetrahedra<HasAngles>{search_, cells}});
      }
    };
    const bool has_angles =
        mode_ == Mode::parity || mu_bins_of(mode_, s) > 1 || (mode_ == Mode::pairs && s.multipoles);
    has_angles ? with.template operator()<true>() : with.template operator()<false>();
  }

  /// Launches start short, and follow the speed that they measure.
  template <bool HasRegions, class Body>
  void run(const char* label, const Body& body, TaskQueue& queue,
           const std::function<void(double)>& progress) const {
    const double most = Schedule::launch_tests * launch_.workers;
    for (double tests = most / 16; !queue.is_empty();) {
      std::vector<Task> taken = queue.take(tests);
      const auto groups = on_device(exec_, "PascalTDMA::npcf::groups of tasks",
                                    group_by_region(taken, hub_regions_));
      const auto tasks = on_device(exec_, "PascalTDMA::npcf::tasks", taken);
      Launch launch = launch_;
      launch.tasks = tasks.data();
      launch.task_count = static_cast<int>(tasks.size());
      launch.groups = groups.data();
      launch.group_count = static_cast<int>(groups.size());
      const Kokkos::Timer timer;
      Schedule::template run<HasRegions>(label, exec_, body, launch);
      exec_.fence("PascalTDMA::npcf::launch timed");
      tests = std::clamp(tests * std::min(budget_.launch_seconds / timer.seconds(), 4.0),
                         most / 256, most);
      if (progress) progress(queue.done());
    }
  }

  std::vector<double> sum_of_copies() const {
    PascalTDMA::detail::for_each_index("PascalTDMA::npcf::add histograms", exec_, launch_.words,
                                       AddCopies{launch_});
    const std::vector<double> words = to_host(histograms_, launch_.words);
    return has_digit_places_ ? tables_->layout.folded(words) : words;
  }

  const Exec& exec_;
  const Communicator& comm_;
  Mode mode_;
  const Settings& settings_;
  Budget budget_;

  std::unique_ptr<WeightScales> scales_;
  std::unique_ptr<Tables> tables_;
  std::unique_ptr<SortedPoints> points_;
  Kokkos::View<double*> histograms_, reals_;
  Kokkos::View<int*> integers_;
  std::vector<int> hub_regions_;  ///< only if teams have KeptSlots
  Kokkos::View<std::byte*> thread_tables_;
  Search search_{};
  Launch launch_;
  bool has_digit_places_ = false;
};

}  // namespace PascalTDMA::npcf::detail
