# The suites over UCX, and the tests of its keys and flushes.

set(sources ucx/flush_test.cpp ucx/key_test.cpp)
target_sources(gridloom_suites PRIVATE ${sources})
gridloom_include_ucx(${sources})

set(ucx GRIDLOOM_TRANSPORT=ucx UCX_NET_DEVICES=lo)
set(suite_ucx "${suite_calls}:UcxKeys.*")
set(suite_ucx_mixed "*.Random*:Overlap.*:Streams.*:Windows.*:Absence.*:UcxFlushes.*")
set(suite_ucx_random "*.Random*")
set(suite_ucx_endpoints "UcxEndpoints.*")
set(suite_ucx_keys "UcxKeys.Thirty*")
set(suite_ucx_unequal "UcxKeys.Unequal*")

gridloom_add_run(host ucx.network 4 ucx 10 ${ucx} ${network})
gridloom_add_run(host ucx.tiny_chunks 3 ucx_random 5 ${ucx} ${network} GRIDLOOM_CHUNK_BYTES=64)
gridloom_add_run(standin ucx.two_per_node 4 ucx_mixed 5 ${ucx} ${two_per_node})
gridloom_add_run(host ucx.endpoints 12 ucx_endpoints 100 ${ucx})
# Without the pools of UCX and malloc, the heap shows what each key takes.
gridloom_add_run(host ucx.shared_keys 12 ucx_keys 100 ${ucx} UCX_RKEY_MPOOL_MAX_MD=-1
                 GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
gridloom_add_run(host ucx.unequal_keys 4 ucx_unequal 100 ${ucx} UCX_MM_ERROR_HANDLING=y)
# Its one test needs a recent UCX, so with an older one the run is skipped and not failed.
set_tests_properties(host.ucx.unequal_keys PROPERTIES SKIP_REGULAR_EXPRESSION "cannot compare keys")
