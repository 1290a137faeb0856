# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Names for what only a PMU and a modular kernel give: memory levels, and modules.
# machines: skylake/6.12
# shellcheck shell=bash

# The model serves each line of an array from the next level, at a latency that the level fixes.
test_memory_profiles_name_the_array_and_its_levels() {
	local row start

	needs_model
	hide_kernel_symbols
	load_module
	# The loop has two loads, so it takes an odd 1,009 events between samples to see both.
	dumper -d -e mem-loads:u -c 1008 -o data -- landmarks 300 >addresses
	histogram --format tsv --by data,level data >levels
	for row in L1:5 L2:14 L3:50 '(Local )?RAM:200'; do
		assert_grep "^lines	${row%:*} hit	[0-9]+	[0-9.]+	${row#*:}.0(	${row#*:}){3}	landmarks	[0-9]+$" \
			levels
	done

	start=$(sed -n 's/^lines=//p' addresses)
	histogram --format tsv --by page data >pages
	assert_grep "^$start	.*	200	lines	[0-9]+$" pages
	assert_eq "$(grep -cE '	lines	[0-9]+$' pages)" 16 "the array's pages"
	assert_grep '	\[stack\]	[0-9]+$' pages
}

# Reading a file of the host takes the modules of 9p and virtio.
test_kernel_and_modules_have_the_names_that_perf_gives() {
	needs_model
	[[ -e /sys/module/9p/initstate ]] || skip "needs a kernel whose 9p is a module"
	load_module
	dumper -e r1c2:kpp -c 10007 -o data -- cat "$TOP/build/lib/libpebs.a" >/dev/null
	histogram --format tsv --by dso,sym data |
		awk -F '\t' 'NR > 1 { print $3 "|" $1 "|" $2 }' | sort >ours
	assert_grep '\|\[kernel.kallsyms\]\|[a-z_]+$' ours
	assert_grep '\|\[(9p|virtio)[a-z_]*\]\|[a-z0-9_]+$' ours
	perf report -i data --kallsyms /proc/kallsyms --stdio -q -t '|' -F sample,dso,sym --sort dso,sym |
		sed -E 's/^ +//; s/ *\| */|/g; s/\|\[[.k]\] /|/; s/ +$//; /^$/d' | sort >theirs
	# Given --kallsyms, perf counts the modules' functions as the kernel's own.
	cut -d '|' -f 1,3 theirs | sort >expected
	cut -d '|' -f 1,3 ours | sort | diff expected -
}
