// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* For layouts.cpp: another struct of the name and size of one there. */
struct node {
	struct node *left, *right;
};

long use_namesake(struct node *node);

long use_namesake(struct node *node)
{
	return !node->left;
}
