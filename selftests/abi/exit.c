// SPDX-License-Identifier: GPL-2.0-only
/* The cheapest program to execute. */
int main(void)
{
	return 0;
}
