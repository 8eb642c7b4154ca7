/* What all the models share. Each rank is one process, and the ranks are declared first. */

#define RANKS 3
#define ME _pid
#define PEER(distance) ((ME + distance) % RANKS)

/* Memory that holds nothing anyone will read. Any other value is a stamp, naming a call. */
#define FREE 0

/* The properties, apart from freedom from deadlock. They are variables so that spin reports a
 * violation by name, and a mutant can be required to fail for the right reason. */
hidden byte input_is_intact;
hidden byte nobody_reads_the_target;
hidden byte data_is_this_calls;
hidden byte earlier_calls_succeed;

#define require(property, condition) d_step { property = (condition); assert(property) }
