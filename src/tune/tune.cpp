#include <gridloom/tune.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "api/access.hpp"
#include "device/trace.hpp"
#include "tune/file.hpp"
#include "tune/hardware.hpp"
#include "tune/timed_work.hpp"

namespace gridloom {
namespace tuning {
namespace {

Context quiet_context(MPI_Comm comm, ContextOptions options) {
  options.report = false;
  return Context(comm, options);
}

/// After these, no other candidate could fare better, and the ranks may be out of step.
bool ends_tuning(const Error& error) {
  return error.kind() == ErrorKind::invalid_argument || error.kind() == ErrorKind::mismatch ||
         error.kind() == ErrorKind::timeout;
}

Measurement run_trials(TimedWork&& work, const TuneOptions& options, double limit) {
  Measurement measurement{work.traits()};
  double fastest = std::numeric_limits<double>::infinity();
  for (int run = 0; run < options.warmups; ++run) fastest = std::min(fastest, work.trial());
  for (int run = 0; run < options.trials; ++run) {
    fastest = std::min(fastest, measurement.trials.emplace_back(work.trial()));
    if (fastest > limit) return {work.traits(), {fastest}, true};
  }
  return measurement;
}

/// Each candidate has a context of its own, so only one holds memory at a time.
Measurement measure(MPI_Comm comm, const Problem& problem, const Candidate& candidate,
                    double limit) {
  const device::Range range(("tune: " + name_of(candidate)).c_str());
  std::optional<Context> context;
  try {
    context = quiet_context(comm, problem.context_for(candidate));
    Measurement measurement = run_trials({*context, problem, candidate}, problem.options, limit);
    context->close();
    return measurement;
  } catch (const Error& error) {
    if (ends_tuning(error)) throw;
    return {.error = error, .has_transport = context.has_value()};
  }
}

/// Whether a choice that was made in another process is open to this one, in which a library may be
/// missing, or NVSHMEM may serve other ranks.
bool can_start(MPI_Comm comm, const Problem& problem, const Candidate& choice) {
  try {
    quiet_context(comm, problem.context_for(choice)).close();
    return true;
  } catch (const Error& error) {
    if (ends_tuning(error)) throw;
    return false;
  }
}

/// The tuning file as one call uses it. Trouble with it is only ever a warning.
class Cache {
 public:
  /// Collective.
  Cache(const executor::Resources& resources, const Problem& problem)
      : world_(resources.world),
        space_(problem.space),
        key_(make_key(problem.description, describe_hardware(resources))) {
    const char* variable = std::getenv("GRIDLOOM_TUNE_FILE");
    if (world_.rank() == 0) path_ = problem.options.file.value_or(variable ? variable : "");
  }

  /// Collective. The candidates on file, or none.
  std::vector<Candidate> recall() {
    std::string found;
    with_file("is ignored and left as it is", [&] {
      for (const Record& record : load(path_)) {
        if (record.key != key_) continue;
        if (!space_.holds(record.candidates[0])) refuse("its choice is not among the candidates");
        found = with_record("", record);
      }
    });
    const std::vector<Record> records = read_records(world_.broadcast(found, 0));
    return records.empty() ? std::vector<Candidate>() : records[0].candidates;
  }

  void keep(const std::vector<Candidate>& candidates) {
    with_file("was not updated", [&] { store(path_, {key_, candidates}); });
  }

 private:
  void with_file(const char* consequence, const std::function<void()>& action) {
    try {
      if (!path_.empty()) action();
    } catch (const std::exception& error) {
      fmt::print(stderr, "gridloom: the tuning file \"{}\" {}: {}\n", path_, consequence,
                 error.what());
      path_.clear();
    }
  }

  group::Group& world_;
  const Space& space_;
  Key key_;
  std::string path_;  ///< Empty on the other ranks, and once it has given trouble.
};

std::vector<Candidate> time_candidates(MPI_Comm comm, group::Group& world, const Problem& problem) {
  const TuneOptions& options = problem.options;
  return search(
      problem.space, options,
      [&](const Candidate& one, double limit) { return measure(comm, problem, one, limit); },
      [&](const Candidate& one) {
        group::all_or_none(world, "tune's progress", [&] {
          if (options.progress) options.progress(one);
        });
      });
}

}  // namespace
}  // namespace tuning

Tuning tune(MPI_Comm comm, const Extents& extents, const std::vector<Work>& work,
            const TuneOptions& options) {
  using namespace tuning;
  // This context only looks around, and must not start a transport that nobody will use.
  ContextOptions plain = options.context;
  plain.transport = Transport::mpi;
  const Context survey = quiet_context(comm, plain);
  detail::Runtime& runtime = *detail::Access::runtime(survey);
  const Problem problem = agree_on_problem(runtime, extents, work, options);

  Cache cache(runtime.resources(), problem);
  std::vector<Candidate> candidates = cache.recall();
  const bool from_file = !candidates.empty() && !options.retune && !options.exhaustive &&
                         can_start(comm, problem, candidates[0]);
  if (!from_file) {
    candidates = time_candidates(comm, runtime.world(), problem);
    cache.keep(candidates);
  }
  const Candidate& choice = candidates[0];
  return {problem.context_for(choice), problem.pencils_for(choice), choice.fft_strategy, candidates,
          from_file};
}

}  // namespace gridloom
