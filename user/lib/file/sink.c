// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The life of one recording, whatever its format. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "file/sink.h"

static int start_perf(struct pebs_sink *sink)
{
	sink->perf.pipe |= !sink->output.seekable;
	return pebs_perf_writer_start(&sink->perf, &sink->output, sink->stream, PEBS_KIND_DATA,
				      PEBS_FORMAT_VERSION);
}

static int add_perf(struct pebs_sink *sink, const void *records, size_t bytes)
{
	return pebs_perf_writer_add(&sink->perf, records, bytes);
}

static int finish_perf(struct pebs_sink *sink)
{
	return pebs_perf_writer_finish(&sink->perf);
}

static const struct pebs_sink_ops perf_ops = { start_perf, add_perf, finish_perf };

static const struct pebs_sink_ops *const formats[] = {
	[PEBS_FORMAT_PERF] = &perf_ops,
	[PEBS_FORMAT_BARE] = &pebs_bare_writer_ops,
	[PEBS_FORMAT_TEXT] = &pebs_text_writer_ops,
	[PEBS_FORMAT_PIPE] = &perf_ops,
};

static int open_output(struct pebs_sink *sink, const char *path, enum pebs_format format)
{
	int err = format == PEBS_FORMAT_BARE ? pebs_bare_writer_check(sink->stream) : 0;

	if (!err)
		err = pebs_output_open(&sink->output, path, sink->stream);
	if (err || format == PEBS_FORMAT_TEXT)
		return err;
	if (pebs_output_gets_messages(&sink->output))
		return pebs_fail(-EEXIST,
				 "standard error goes to %s too, and would spoil the recording: "
				 "redirect it elsewhere",
				 sink->output.name);
	if (isatty(sink->output.fd))
		return pebs_fail(
			-ENOTTY,
			"%s is a terminal, and the output is binary: redirect it or use -o FILE",
			sink->output.name);
	return pebs_output_lock(&sink->output);
}

int pebs_sink_open(struct pebs_sink *sink, const char *path, struct pebs_stream *stream,
		   const struct pebs_writer_options *options)
{
	if (options->format >= ARRAY_SIZE(formats))
		return pebs_fail(-EINVAL, "there is no output format %u", options->format);
	if (options->compression && formats[options->format] != &perf_ops)
		return pebs_fail(-EINVAL, "only a perf.data can be compressed");
	*sink = (struct pebs_sink){
		.ops = formats[options->format],
		.stream = stream,
		.keeps_old = options->flags & PEBS_WRITER_KEEP_OLD,
		.perf.pipe = options->format == PEBS_FORMAT_PIPE,
		.perf.is_excerpt = options->flags & (PEBS_WRITER_SWITCH | PEBS_WRITER_OVERWRITE),
		.perf.packer.level = options->compression,
	};
	return open_output(sink, path, options->format);
}

static int start(struct pebs_sink *sink)
{
	int err;

	if (sink->output.started)
		return 0;
	if (!sink->stream->events.count)
		return pebs_fail(-EINVAL, "the stream has no event");
	err = sink->keeps_old ? pebs_output_keep_old(&sink->output, sink->stream) : 0;
	return err ?: pebs_output_start(&sink->output) ?: sink->ops->start(sink);
}

int pebs_sink_add(struct pebs_sink *sink, const void *records, size_t bytes)
{
	return start(sink) ?: sink->ops->add(sink, bytes ? records : "", bytes);
}

int pebs_sink_finish(struct pebs_sink *sink)
{
	return start(sink) ?: sink->ops->finish(sink);
}

uint64_t pebs_sink_bytes(const struct pebs_sink *sink)
{
	return sink->output.written + sink->bare.meta_output.written;
}

/* The recording goes last, so that whoever waits for it finds its FILE.meta. */
int pebs_sink_rename(struct pebs_sink *sink, const char *path)
{
	char meta[PATH_MAX + sizeof(PEBS_META_SUFFIX)];
	int err;

	snprintf(meta, sizeof(meta), "%s" PEBS_META_SUFFIX, path);
	err = sink->bare.has_meta ? pebs_output_rename(&sink->bare.meta_output, meta) : 0;
	return err ?: pebs_output_rename(&sink->output, path);
}

int pebs_sink_close(struct pebs_sink *sink)
{
	int meta_err = pebs_output_close(&sink->bare.meta_output);
	int output_err = pebs_output_close(&sink->output);

	pebs_perf_writer_free(&sink->perf);
	pebs_runs_free(&sink->bare.runs);
	free(sink->bare.parts.at);
	free(sink->text.at);
	memset(sink, 0, sizeof(*sink));
	return output_err ?: meta_err;
}
