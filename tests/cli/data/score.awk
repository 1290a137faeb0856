# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Holds "samples -F addr,alloc,field" against what a program with answers.h printed. It fails on
# any wrong name, if under 99% have both names, or if an answer has no sample that is right.
#
# usage: awk -f score.awk ANSWERS SAMPLES

NR == FNR && $2 == "start" {
	start = $1
	next
}

NR == FNR {
	split($0, part, "\t")
	site[part[1]] = part[2]
	field[part[1]] = part[3]
	if (part[3] !~ /^\?/)
		unseen[part[2] " " part[3]]
	next
}

$1 "" == start "" {
	has_started = 1
}

has_started && $1 in site {
	got = $0
	sub(/^ *[0-9a-f]+ +/, "", got)
	gsub(/ +/, " ", got)
	sub(/ $/, "", got)
	sub(/long int$/, "long", got)
	wanted = field[$1]
	is_optional = sub(/^\?/, "", wanted)
	wanted = site[$1] " " wanted
	all++
	if (got == wanted || (is_optional && index(got, site[$1] " [unknown]") == 1)) {
		right++
		delete unseen[wanted]
	} else if (index(got, site[$1] " [unknown]") == 1 || got ~ /^\[(heap|anon)\].* \[unknown\]/) {
		faults["no name for " wanted]++
	} else {
		faults["WRONG: " got " for " wanted]++
		wrong++
	}
}

END {
	for (wanted in unseen)
		faults["never right: " wanted] = ++missed
	for (fault in faults)
		print faults[fault], fault
	print all + 0 " samples: " right + 0 " right, " wrong + 0 " wrong"
	exit wrong || missed || !all || right < 0.99 * all
}
