# Exhaustive searches of the protocol's models. Each skips if spin is not installed.

# Registers model.MODEL.NAME. The outcomes are those of check.sh; further arguments are macros.
function(model_check model name outcome)
  add_test(NAME model.${model}.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CURRENT_SOURCE_DIR}/${model}.pml
            ${outcome} ${ARGN})
  set_tests_properties(model.${model}.${name} PROPERTIES
    LABELS model SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

set(all_to_all LINKS_0=ALL_TO_ALL CALLS=2)
set(ring LINKS_0=RING CALLS=3)
set(pair_and_empty_rank LINKS_0=ONE_PAIR CALLS=2)
set(shared_receiver LINKS_0=CHAIN LINKS_1=ONE_WAY NEVER_PARKED)

model_check(repeated_calls signal sound ${all_to_all} NEVER_PARKED)
model_check(repeated_calls one_way sound ${ring})
model_check(repeated_calls gpu sound ${all_to_all} GPU)
model_check(repeated_calls barrier sound ${pair_and_empty_rank} BARRIER NEVER_PARKED)
model_check(two_plans any_order sound ${shared_receiver})
model_check(refusal signal sound LINKS_0=RING)
model_check(refusal barrier sound LINKS_0=ONE_PAIR BARRIER ARRAYS_ONLY)
model_check(late_write outwaited sound)
model_check(network two_slots sound SLOTS=2 CHUNKS=2)
model_check(network one_slot sound SLOTS=1 CHUNKS=2)
model_check(network refusal sound SLOTS=1 CHUNKS=1 EAGER REFUSAL)

# Each of these breaks one rule, and must fail in the way that the rule is there to prevent.
model_check(repeated_calls no_ready nobody_reads_the_target ${ring} ARRAYS_ONLY MUTANT_NO_READY)
model_check(repeated_calls one_barrier data_is_this_calls ${ring} BARRIER MUTANT_ONE_BARRIER)
model_check(repeated_calls late_clear deadlock ${ring} ARRAYS_ONLY MUTANT_LATE_CLEAR)
model_check(repeated_calls early_unload input_is_intact ${ring} MUTANT_EARLY_UNLOAD)
model_check(two_plans no_queue nobody_reads_the_target ${shared_receiver} MUTANT_NO_QUEUE)
model_check(two_plans wait_for_one deadlock ${shared_receiver} MUTANT_WAIT_FOR_ONE_PLAN)
model_check(refusal hasty earlier_calls_succeed LINKS_0=RING MUTANT_VERDICT_BEATS_ARRIVAL)
model_check(late_write no_outwaiting nobody_reads_the_target MUTANT_NO_OUTWAITING)
model_check(late_write no_second_look nobody_reads_the_target MUTANT_NO_SECOND_LOOK)
model_check(network own_order deadlock SLOTS=1 CHUNKS=2 MUTANT_OWN_ORDER)
model_check(network early_repack nobody_reads_the_target SLOTS=1 CHUNKS=2 MUTANT_EARLY_REPACK)
model_check(network early_unload input_is_intact SLOTS=2 CHUNKS=1 MUTANT_EARLY_UNLOAD)
model_check(network hasty earlier_calls_succeed SLOTS=1 CHUNKS=1 REFUSAL MUTANT_NOTICE_WITHOUT_CALL)
