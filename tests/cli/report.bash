# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Made-up recordings, for the tests of the page and of comparisons.

# program FILE NAME...: a program with those functions, and the variables first and second.
program() {
	{
		printf '%s\n' "${@:2}" |
			sed 's/.*/.globl "&"; .type "&", @function; "&": nop; nop; ret; .size "&", 3/'
		echo .data
		printf '%s\n' first second | sed 's/.*/.type &, @object; &: .zero 64; .size &, 64/'
	} | cc -static -nostdlib -Wl,-e,0 -x assembler -o "$1" -
}

# recording <LINES: as made-up-profile, with the names of symbols in place of addresses.
recording() {
	awk -v folder="$PWD" '
		$1 == "program" {
			for (nm = "nm " $2; (nm | getline line) > 0;)
				if (split(line, word) == 3)
					address[word[3]] = "0x" substr(word[1], 9)
			close(nm)
			$2 = folder "/" $2
		}
		$1 == "samples" { for (i = 7; i <= NF; i++) if ($i in address) $i = address[$i] }
		1' | made-up-profile
}
