# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Sites, fields and shared lines from precise loads and stores, through either source.
# machines: skylake/6.12
# shellcheck shell=bash

# names_the_orders SOURCE
names_the_orders() {
	hide_kernel_symbols
	dumper --heap --source "$1" -e mem-loads:u -c 130 -o data -- order-book 8
	# Its return loads from the stack.
	histogram --format tsv --by sym,alloc,field data | grep '^value' | grep -vF '[stack]' |
		cut -f 2,3 | sort >names
	diff names - <<-END
		make_asks order-book.c:33	order.price
		make_asks order-book.c:33	order.quantity
		make_bids order-book.c:24	order.price
		make_bids order-book.c:24	order.quantity
	END
}

test_the_driver_names_sites_and_fields() {
	needs_model
	load_module
	names_the_orders driver
	pebs layout data order >members
	assert_grep 'long int quantity; .* 80 +8 .*% \*/ hot$' members
	assert_grep 'lie in 2 cache lines. In this order they would lie in 1:' members
}

test_perf_events_name_sites_and_fields() {
	needs_model
	unload_module
	names_the_orders perf
}

test_sharing_finds_the_line_that_perf_c2c_does() {
	local line

	needs_model
	needs_cpus 2
	hide_kernel_symbols
	load_module
	model_set coherence=1
	line=$(dumper -d -e mem-loads:u -e mem-stores:u -c 1008 -o data -- contend 200)
	pebs sharing -n 1 data | tee lines
	assert_grep "^${line#*=} in process [0-9]+: false sharing, [0-9]+ modified hits" lines
	assert_grep '^ +32 .*\.word\[\] +contended +work contend\.c:' lines
	perf c2c report -i data --stdio >theirs
	assert_grep "^ +0 +${line#*=} " theirs
}

# shares_truly WAY ROUNDS ROW
shares_truly() {
	dumper -d -e mem-loads:u -e mem-stores:u -c 1008 -o data -- share-truly "$1" "$2"
	pebs sharing -n 1 data | tee lines
	assert_grep ' in process [0-9]+: true sharing' lines
	assert_grep "$3" lines
}

test_a_wide_load_and_a_lock_are_true_sharing() {
	needs_model
	needs_cpus 2
	hide_kernel_symbols
	load_module
	model_set coherence=1
	shares_truly wide 200 '^ +24 +16 .*\.word\[\] +contended'
	shares_truly lock 50 '^ +0 +20 .* pthread_mutex_t\.'
}
