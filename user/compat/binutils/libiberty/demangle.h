/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* RHEL and Fedora keep libiberty's headers in no folder of their own. */
#include <demangle.h>
