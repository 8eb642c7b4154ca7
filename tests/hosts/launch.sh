#!/usr/bin/env bash
# Runs an MPI job on two hosts, host1 and host2: network namespaces with their own host names, joined
# by a bridge. All of it lies inside namespaces of this script's own, so nothing outside can be
# reached, and the kernel removes it when the job ends. Exits with 77 where that is not allowed.
#
# Usage: launch.sh MPIEXEC RANKS_PER_HOST PROGRAM...
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

skip() {
  echo "Skipped: $1"
  exit 77
}

isolate=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)
if [[ $1 != --isolated ]]; then
  [[ $("$1" --version 2>&1) =~ OpenRTE|Open\ MPI ]] || skip "the hosts need Open MPI's launcher"
  command -v ip >/dev/null || skip "there is no ip command; install iproute2"
  why=$("${isolate[@]}" ip link add type veth 2>&1) || skip "namespaces are not allowed here: $why"
  exec "${isolate[@]}" "$0" --isolated "$@"
fi
mpiexec=$2
per_host=$3
shift 3

mount -t tmpfs tmpfs /run
printf '%s\n' "127.0.0.1 localhost" "192.0.2.9 launcher" "192.0.2.1 host1" "192.0.2.2 host2" >/run/hosts
mount --bind /run/hosts /etc/hosts
hostname launcher
ip link set lo up
ip link add switch up type bridge
ip address add 192.0.2.9/24 dev switch
for n in 1 2; do
  ip netns add "host$n"
  ip link add "port$n" up master switch type veth peer name eth0 netns "host$n"
  ip -n "host$n" address add "192.0.2.$n/24" dev eth0
  ip -n "host$n" link set eth0 up
  ip -n "host$n" link set lo up
done

# What the launcher takes for ssh. Process numbers start anew here, so the files that MPI names
# after them must not meet another job's.
mount -t tmpfs tmpfs /dev/shm
export TMPDIR=/dev/shm
cat >/dev/shm/enter <<'AGENT'
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host && $*"
AGENT

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_plm_rsh_agent="sh /dev/shm/enter" OMPI_MCA_plm_rsh_no_tree_spawn=1
export PRTE_MCA_plm_ssh_agent="sh /dev/shm/enter" PRTE_MCA_plm_ssh_no_tree_spawn=1
export UCX_NET_DEVICES=eth0
# Run on host2, this sends its frames for host1 to an address that nobody has.
export GRIDLOOM_HOSTS_CUT="ip neighbour replace 192.0.2.1 lladdr 02:00:00:00:00:01 dev eth0"
"$mpiexec" --bind-to none --host "host1:$per_host,host2:$per_host" -n $((2 * per_host)) "$@"
