/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Takes the samples that a filter wants out of those that are due. */
#ifndef PEBS_SYMBOL_SIEVE_H
#define PEBS_SYMBOL_SIEVE_H

#include "symbol/decoder.h"

/* Copies the wanted samples of @records, and points @records to the copies, which may be none. */
int pebs_sieve(struct pebs_decoder *decoder, struct pebs_records *records);

#endif
