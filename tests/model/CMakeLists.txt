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
set(shared_receiver LINKS_0=CHAIN LINKS_1=ONE_WAY NEVER_BUFFERED)

model_check(repeated_calls signal sound ${all_to_all} NEVER_BUFFERED)
model_check(repeated_calls one_way sound ${ring})
model_check(repeated_calls gpu sound ${all_to_all} GPU)
model_check(repeated_calls barrier sound ${pair_and_empty_rank} BARRIER NEVER_BUFFERED)
model_check(two_plans any_order sound ${shared_receiver})
model_check(refusal signal sound LINKS_0=RING)
model_check(refusal barrier sound LINKS_0=ONE_PAIR BARRIER ARRAYS_ONLY)
model_check(late_write outwaited sound)
model_check(network two_slots sound SLOTS=2 ROUNDS=2)
model_check(network one_slot sound SLOTS=1 ROUNDS=2)
model_check(network refusal sound SLOTS=1 ROUNDS=1 EAGER REFUSAL)
model_check(signalled own_queues sound)
model_check(signalled one_queue sound ONE_QUEUE)
model_check(signalled one_slot sound DEPTH=1)
model_check(signalled one_slot_one_queue sound DEPTH=1 ONE_QUEUE)
model_check(lockstep two_streams sound)
model_check(lockstep one_slot sound DEPTH=1)
model_check(fft both_routes sound SLICES=3 ALL_TO_ALL)
model_check(fft one_node sound ONE_NODE FAILURE)
model_check(fft failure sound FAILURE)
model_check(fft lockstep_failure sound LOCKSTEP FAILURE)
model_check(fft early_ready sound ONE_NODE EARLY_READY FAILURE SLICES=1)
model_check(fft directions sound DISAGREE)

# Each of these breaks one rule, and must fail in the way that the rule is there to prevent.
model_check(repeated_calls no_ready nobody_reads_the_target ${ring} ARRAYS_ONLY MUTANT_NO_READY)
model_check(repeated_calls one_barrier data_is_this_calls ${ring} BARRIER MUTANT_ONE_BARRIER)
model_check(repeated_calls late_clear deadlock ${ring} ARRAYS_ONLY MUTANT_LATE_CLEAR)
model_check(repeated_calls early_copy_out input_is_intact ${ring} MUTANT_EARLY_COPY_OUT)
model_check(two_plans no_queue nobody_reads_the_target ${shared_receiver} MUTANT_NO_QUEUE)
model_check(two_plans wait_for_one deadlock ${shared_receiver} MUTANT_WAIT_FOR_ONE_PLAN)
model_check(refusal hasty earlier_calls_succeed LINKS_0=RING MUTANT_FAILURE_BEATS_ARRIVAL)
model_check(late_write no_outwaiting nobody_reads_the_target MUTANT_NO_OUTWAITING)
model_check(late_write no_second_look nobody_reads_the_target MUTANT_NO_SECOND_LOOK)
model_check(network own_order deadlock SLOTS=1 ROUNDS=2 MUTANT_OWN_ORDER)
model_check(network early_repack nobody_reads_the_target SLOTS=1 ROUNDS=2 MUTANT_EARLY_REPACK)
model_check(network early_copy_out input_is_intact SLOTS=2 ROUNDS=1 MUTANT_EARLY_COPY_OUT)
model_check(network hasty earlier_calls_succeed SLOTS=1 ROUNDS=1 REFUSAL MUTANT_NOTICE_WITHOUT_CALL)
model_check(signalled no_credit nobody_reads_the_target MUTANT_NO_CREDIT)
model_check(signalled late_clear deadlock MUTANT_LATE_CLEAR)
model_check(signalled long_lead deadlock ONE_QUEUE MUTANT_LONG_LEAD)
model_check(signalled one_slot_lead deadlock DEPTH=1 ONE_QUEUE MUTANT_LONG_LEAD)
model_check(lockstep no_rendezvous nobody_reads_the_target MUTANT_NO_RENDEZVOUS)
model_check(lockstep no_handover data_is_this_calls MUTANT_NO_HANDOVER)
model_check(fft one_part nobody_reads_the_target MUTANT_ONE_PART)
model_check(fft no_ready nobody_reads_the_target ONE_NODE MUTANT_NO_READY)
model_check(fft same_peer deadlock
  ONE_NODE ALL_TO_ALL EARLY_READY SLICES=1 MUTANT_OFFER_TO_SAME_PEER)
model_check(fft one_slice_buffer input_is_intact MUTANT_ONE_SLICE_BUFFER)
model_check(fft early_send data_is_this_calls MUTANT_EARLY_SEND)
model_check(fft skipped_rounds deadlock LOCKSTEP FAILURE MUTANT_SKIPPED_ROUNDS)
model_check(fft silent_header data_is_this_calls LOCKSTEP FAILURE MUTANT_NO_FAILURE_IN_HEADER)
model_check(fft no_handshake deadlock DISAGREE MUTANT_NO_HANDSHAKE)
model_check(fft no_signature deadlock DISAGREE ONE_NODE MUTANT_NO_SIGNATURE)

# The models with two plans take a third of the time.
set_property(TEST model.two_plans.any_order model.two_plans.no_queue model.two_plans.wait_for_one
  model.late_write.outwaited model.late_write.no_outwaiting model.late_write.no_second_look
  APPEND PROPERTY LABELS slow)
