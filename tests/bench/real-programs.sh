# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Four programs that are not ours, and work for each. They are built from Debian's sources with
# -O2 -g, as not every mirror has the packages of debug symbols.
# shellcheck shell=bash

PROGRAMS=(sqlite3 redis leveldb ninja)
REAL=${REAL:-$TOP/build/real}

# apt gets lists of its own, so the system's sources stay as they are.
fetch_source() {
	local options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" -o APT::Sandbox::User="$(id -un)")

	mkdir -p lists/partial
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format 'deb-src $(REPO_URI) $(CODENAME) main' 'Label: Debian' \
		'Identifier: Packages' | grep -m 1 -v -e '-[a-z]* main$' >sources.list
	apt-get "${options[@]}" update
	apt-get "${options[@]}" source --download-only "$1"
	mkdir -p "$1"
	tar -xf "$1"_*.orig.tar.?z -C "$1" --strip-components 1
}

build_sqlite3() {
	fetch_source sqlite3
	cd sqlite3 || return
	./configure -q
	make -s sqlite3.c shell.c
	cc -O2 -g -w -DHAVE_MALLOC_H -DHAVE_MALLOC_USABLE_SIZE shell.c sqlite3.c -o ../bin/sqlite3
}

build_redis() {
	fetch_source redis
	make -s -C redis/src MALLOC=libc redis-server redis-benchmark redis-cli
	cp redis/src/redis-benchmark redis/src/redis-cli bin
	cp redis/src/redis-server bin/redis
}

build_leveldb() {
	fetch_source leveldb
	cd leveldb || return
	rm -f ./*/*_test.cc ./*/*windows*.cc db/leveldbutil.cc
	c++ -O2 -g -w -DNDEBUG -DLEVELDB_PLATFORM_POSIX -I. -Iinclude -pthread \
		benchmarks/db_bench.cc db/*.cc table/*.cc util/*.cc -o ../bin/leveldb
}

build_ninja() {
	fetch_source ninja-build
	cd ninja-build/src || return
	rm -f ./*test.cc ./*bench.cc ./*win32.cc ./*.in.cc browse.cc
	c++ -O2 -g -w -DNDEBUG ./*.cc -o ../../bin/ninja
}

build_programs() {
	local program

	mkdir -p "$REAL/bin"
	for program in "${PROGRAMS[@]}"; do
		[[ ! -x $REAL/bin/$program ]] || continue
		echo "Building $program; the log is $REAL/$program.log." >&2
		(cd "$REAL" && "build_$program") >"$REAL/$program.log" 2>&1
		[[ -x $REAL/bin/$program ]]
	done
}

# Each run_PROGRAM SIZE [COMMAND...] does work in proportion to SIZE, under COMMAND.
run_sqlite3() {
	"${@:2}" "$REAL/bin/sqlite3" :memory: "
		CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, price REAL);
		INSERT INTO t SELECT value, 'name' || (value * 7919 % 10007), value % 997
			FROM generate_series(1, $1);
		CREATE INDEX by_name ON t(name);
		SELECT count(*), sum(a.price) FROM t a JOIN t b ON b.id = a.id * 31 % $1;
		SELECT name, avg(price) FROM t GROUP BY name ORDER BY 2 DESC LIMIT 1;
		UPDATE t SET name = upper(name) WHERE id % 3 = 0;" >/dev/null
}

# serve "OPTIONS OF THE CLIENT" [COMMAND...]. It listens only on a socket in the current folder.
serve() {
	rm -f redis.sock
	"${@:2}" "$REAL/bin/redis" --port 0 --unixsocket redis.sock --save '' >/dev/null &
	until [[ -S redis.sock ]]; do
		kill -0 $! || return
		sleep 0.1
	done
	# shellcheck disable=SC2086 # a list of words
	"$REAL/bin/redis-benchmark" -s redis.sock -q $1 -t set,get,lpush,sadd,hset,zadd >/dev/null
	"$REAL/bin/redis-cli" -s redis.sock shutdown nosave
	wait $!
}

run_redis() {
	serve "-n $(($1 / 16)) -r $1" "${@:2}"
}

# With 64 requests in each message, system calls no longer hide the cost of an allocation.
run_pipelined-redis() {
	serve "-c 4 -P 64 -n $(($1 / 4)) -r $1" "${@:2}"
}

run_leveldb() {
	"${@:2}" "$REAL/bin/leveldb" --db=level.db --num=$(($1 / 2)) \
		--benchmarks=fillrandom,readrandom,readseq >/dev/null
}

run_ninja() {
	awk -v count=$(($1 / 8)) 'BEGIN {
		print "rule cc\n  command = cc $flags -c $in -o $out\nbuild o/0.o: phony"
		for (i = 1; i <= count; i++)
			printf "build o/%d.o: cc o/%d.o | o/%d.o\n  flags = -DN=%d\n", i, i / 2, i / 3, i
	}' >build.ninja
	"${@:2}" "$REAL/bin/ninja" -n >/dev/null
}
