/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An export's inside. */
#ifndef PEBS_REPORT_EXPORT_H
#define PEBS_REPORT_EXPORT_H

#include "report/tree.h"

struct pebs_export {
	enum pebs_export_format format;
	struct pebs_decoder *decoder;
	struct pebs_tree tree;
};

/* A writer for each format. The caller checks @out for errors. */
int pebs_folded_write(const struct pebs_export *profile, FILE *out);
int pebs_pprof_write(const struct pebs_export *profile, FILE *out);

#endif
