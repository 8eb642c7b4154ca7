#include "group/bootstrap.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "group/caller.hpp"
#include "group/port_communicator.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

/// It changes with the format of introductions and frames.
constexpr const char* protocol_name = "gridloom-bootstrap-1";

/// What a rank tells all others. An address is empty if its link could not be opened.
struct Introduction {
  int rank = 0;
  int size = 0;
  std::uint64_t port = 0;
  std::string host{};
  std::string host_address{};
  std::string network_address{};
  std::string problem{};  ///< Why one is empty.
};

std::string encode(const Introduction& mine) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << protocol_name << ' ' << mine.rank << ' ' << mine.size << ' ' << mine.port << ' '
      << std::quoted(mine.host) << std::quoted(mine.host_address)
      << std::quoted(mine.network_address) << std::quoted(mine.problem) << '.';
  return out.str();
}

std::optional<Introduction> decode(const std::string& bytes) {
  std::istringstream in(bytes);
  in.imbue(std::locale::classic());
  std::string protocol;
  Introduction theirs;
  char end = 0;
  in >> protocol >> theirs.rank >> theirs.size >> theirs.port >> std::quoted(theirs.host) >>
      std::quoted(theirs.host_address) >> std::quoted(theirs.network_address) >>
      std::quoted(theirs.problem) >> end;
  return protocol == protocol_name && end == '.' ? std::optional(theirs) : std::nullopt;
}

/// The same for processes that can use each other's abstract sockets. Containers may share a kernel
/// and a name, and still differ in their network.
std::string identify_host() {
  utsname names{};
  uname(&names);
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat network {};
  stat("/proc/self/ns/net", &network);
  return fmt::format("{} {} {} {}", names.nodename, boot, network.st_ino, geteuid());
}

/// All ranks read the same, so a wrong Bootstrap fails on all.
std::vector<Introduction> swap_introductions(const Bootstrap& bootstrap, const Introduction& mine) {
  const std::vector<std::string> gathered = bootstrap.all_gather(encode(mine));
  std::vector<Introduction> everyone;
  for (const std::string& bytes : gathered) {
    const std::size_t place = everyone.size();
    const auto theirs = decode(bytes);
    if (!theirs) {
      refuse(
          "Context on rank {}: entry {} of what all_gather returned is not what this version of "
          "Gridloom gives it; it must return each rank's bytes whole and unchanged",
          mine.rank, place);
    }
    if (theirs->size != std::ssize(gathered) || theirs->rank != std::ssize(everyone)) {
      refuse(
          "Context on rank {}: entry {} of the {} that all_gather returned is from a Bootstrap "
          "with rank = {} and size = {}; it must return one for each rank, in their order",
          mine.rank, place, gathered.size(), theirs->rank, theirs->size);
    }
    everyone.push_back(*theirs);
  }
  if (std::ranges::find(everyone, mine.port, &Introduction::port) == everyone.end()) {
    refuse("Context on rank {}: what all_gather returned lacks the bytes that it was given",
           mine.rank);
  }
  return everyone;
}

/// Whether the ranks span hosts. Throws if any lacks a link that it needs.
bool check_links(const std::vector<Introduction>& everyone) {
  const bool spans_hosts = std::ranges::any_of(
      everyone, [&](const Introduction& each) { return each.host != everyone.front().host; });
  for (const Introduction& each : everyone) {
    if (each.host_address.empty()) {
      fail(ErrorKind::system, "Context on rank {}: {}", each.rank, each.problem);
    }
    if (spans_hosts && each.network_address.empty()) {
      fail(ErrorKind::unsupported,
           "Context on rank {}: without MPI, ranks on several hosts need UCX, but {}", each.rank,
           each.problem);
    }
  }
  return spans_hosts;
}

}  // namespace

std::shared_ptr<Group> connect(const Bootstrap& bootstrap, std::unique_ptr<Link> (*open_network)(),
                               double timeout) {
  refuse_forked_child();
  if (!bootstrap.all_gather) {
    refuse("Context on rank {}: the Bootstrap has no all_gather", bootstrap.rank);
  }
  note_rank_process();

  const auto port = std::make_shared<Port>();
  Introduction mine{bootstrap.rank, bootstrap.size, port->number(), identify_host()};
  Link* network = network_link();
  std::unique_ptr<Link> opened;  // It closes again, unless there is another host.
  try {
    mine.host_address = host_link().address();
    if (bootstrap.one_host || bootstrap.size == 1) {
      mine.problem = "the Bootstrap has one_host set";
    } else {
      if (network == nullptr) network = (opened = open_network()).get();
      mine.network_address = network->address();
    }
  } catch (const Error& error) {
    mine.problem = error.what();
  }

  const std::vector<Introduction> everyone = swap_introductions(bootstrap, mine);
  if (check_links(everyone) && opened) keep_network_link(std::move(opened));
  opened.reset();

  std::vector<PortAddress> ranks;
  for (const Introduction& each : everyone) {
    const bool is_here = each.host == mine.host;
    ranks.push_back(
        {is_here ? &host_link() : network,
         std::make_shared<const std::string>(is_here ? each.host_address : each.network_address),
         each.port});
  }
  port->connect(bootstrap.rank, std::move(ranks));
  return Group::on(communicator_on(port), timeout);
}

}  // namespace gridloom::group
