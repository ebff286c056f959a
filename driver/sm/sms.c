// SPDX-License-Identifier: GPL-2.0-only
/* Making a device's SMs, placing blocks on them, and sharing them out to workers. */
#include <linux/moduleparam.h>
#include <linux/overflow.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/prefetch.h"
#include "policy/policy.h"
#include "sm/internal.h"

/* Instructions in a window that pay for waking other workers. */
#define PARALLEL_WORK		3000

/* In sampled mode, a block's instructions must be over well before its modelled time is. */
#define HASTE			4
/* Keeps the waits for requests far within the 32 bits that L1 has for them. */
#define SLOWEST_MEMORY		(VSIMT_WHOLE_PAUSE / 256U)

static bool avx512 = true;
module_param(avx512, bool, 0644);
MODULE_PARM_DESC(avx512, "let new devices run lanes with AVX-512 (default Y)");

bool vsimt_sms_have_avx2(void)
{
	return vsimt_fpu_usable();
}

static void set_cost(struct vsimt_cost *cost, struct vsimt_cycles cycles)
{
	cost->result = vsimt_stamp(cycles.latency, cycles.unit == VSIMT_UNIT_LSU ?
				   VSIMT_FOR_MEMORY : VSIMT_FOR_DEPENDENCY);
	cost->gap = vsimt_stamp(cycles.gap, VSIMT_FOR_DEPENDENCY);
	cost->interval = cycles.interval;
	cost->issue = cycles.issue;
	cost->issue_key = vsimt_key_of(cycles.issue);
	cost->busy_key = vsimt_key_of(max(cycles.issue, cycles.interval));
	cost->unit = cycles.unit;
}

static void set_timed_rules(struct vsimt_rules *rules, const struct vsimt_profile *profile)
{
	rules->barrier_latency = profile->barrier_latency;
	rules->banks = profile->shared_banks;
	for (u32 sectors = 0; profile->l2_link_bytes && sectors <= VSIMT_ALL_SECTORS; sectors++)
		rules->link_cycles[sectors] = DIV_ROUND_UP(vsimt_sector_count(sectors) *
							   VSIMT_SECTOR_BYTES,
							   profile->l2_link_bytes);
	for (u32 i = 0; i < VSIMT_COSTS; i++)
		set_cost(&rules->costs[i], vsimt_cost_cycles(profile, i));
}

static void set_rules(struct vsimt_rules *rules, const struct vsimt_profile *profile, u32 flags)
{
	rules->profile = profile;
	rules->window = min3(profile->l2_latency, profile->retire_latency, (u32)VSIMT_MAX_WINDOW);
	rules->cluster_latency = profile->cluster_latency ?: profile->l2_latency;
	rules->avx2 = !(flags & VSIMT_DEVICE_BASELINE) && vsimt_sms_have_avx2();
	rules->avx512 = READ_ONCE(avx512) && vsimt_fpu_is_wide();
	rules->functional = flags & VSIMT_DEVICE_FUNCTIONAL;
	rules->untimed_rate = profile->schedulers * (flags & VSIMT_DEVICE_SAMPLED ? HASTE : 1);
	if (!rules->functional)
		set_timed_rules(rules, profile);
}

struct vsimt_sms *vsimt_sms_create(const struct vsimt_profile *profile, u32 flags,
				   struct vsimt_policies *policies, struct mutex *lock)
{
	size_t l2_bytes = round_up(vsimt_l2_bytes(profile), VSIMT_HOST_LINE), sm_bytes;
	struct vsimt_sms *sms;
	u32 i;

	sms = kvzalloc(struct_size(sms, sm, profile->sms), VSIMT_GFP_MODEL);
	if (!sms)
		return NULL;
	set_rules(&sms->rules, profile, flags);
	sms->policies = policies;
	sms->lock = lock;
	sms->count = profile->sms;
	sm_bytes = vsimt_sm_lay_out(sms->sm, &sms->rules, NULL);
	sms->bytes = l2_bytes + sms->count * sm_bytes;
	sms->memory = kvzalloc(sms->bytes, VSIMT_GFP_MODEL);
	if (!sms->memory) {
		kvfree(sms);
		return NULL;
	}
	vsimt_l2_init(&sms->l2, profile, sms->memory);
	for (i = 0; i < sms->count; i++) {
		sms->sm[i].l2 = &sms->l2.whole;
		vsimt_sm_lay_out(&sms->sm[i], &sms->rules, sms->memory + l2_bytes + i * sm_bytes);
		vsimt_sm_init(&sms->sm[i], i, &sms->rules);
	}
	vsimt_sms_ask_policy(sms, 0, true);
	return sms;
}

void vsimt_sms_destroy(struct vsimt_sms *sms)
{
	if (!sms)
		return;
	if (sms->watched)
		kvfree(sms->watched->watch);
	kvfree(sms->memory);
	kvfree(sms);
}

size_t vsimt_sms_bytes(const struct vsimt_sms *sms)
{
	return struct_size(sms, sm, sms->count) + sms->bytes;
}

u32 vsimt_sms_window(const struct vsimt_sms *sms)
{
	const struct vsimt_rules *rules = &sms->rules;

	return sms->clustered ? min(rules->window, rules->cluster_latency) : rules->window;
}

u64 vsimt_sms_next_cycle(const struct vsimt_sms *sms)
{
	return sms->earliest;
}

void vsimt_sms_attach(struct vsimt_sms *sms, u32 sm, struct vsimt_cta *cta, u64 start)
{
	vsimt_sm_attach(&sms->sm[sm], vsimt_sm_block_of(cta), start);
	vsimt_sms_ask_keys(sms, vsimt_sm_block_of(cta));
	sms->clustered += !!cta->launch->state.cluster_blocks;
	sms->next[sm] = min(sms->next[sm], start);
	sms->earliest = min(sms->earliest, start);
}

void vsimt_sms_detach(struct vsimt_sms *sms, u32 sm, struct vsimt_cta *cta, u64 now)
{
	lockdep_assert_held(sms->lock);
	vsimt_lsu_collect(&sms->sm[sm]);
	vsimt_sm_detach(vsimt_sm_block_of(cta), now);
	sms->clustered -= !!cta->launch->state.cluster_blocks;
	sms->next[sm] = vsimt_sm_next_cycle(&sms->sm[sm]);
	vsimt_sms_survey(sms);
}

void vsimt_sms_catch_up(struct vsimt_sms *sms, u32 sm, struct vsimt_cta *cta)
{
	vsimt_sm_catch_up(vsimt_sm_block_of(cta));
	sms->next[sm] = vsimt_sm_next_cycle(&sms->sm[sm]);
	sms->earliest = min(sms->earliest, sms->next[sm]);
}

void vsimt_sms_set_carveout(struct vsimt_sms *sms, u32 sm, u32 bytes)
{
	/* Without carve-outs, shared memory is a store of its own. */
	if (sms->rules.profile->carveout_count)
		vsimt_l1_set_carveout(&sms->sm[sm].l1, bytes);
}

void vsimt_sms_slow(struct vsimt_sms *sms, u32 sm, u32 pause, u32 speed)
{
	const struct vsimt_profile *profile = sms->rules.profile;
	u64 scale = speed < VSIMT_WHOLE_PAUSE ? VSIMT_WHOLE_PAUSE : 0;

	speed = max(speed, SLOWEST_MEMORY);
	sms->sm[sm].pause = pause;
	sms->sm[sm].least_wait[false] = div_u64(profile->l2_latency * scale, speed);
	sms->sm[sm].least_wait[true] = div_u64(profile->dram_latency * scale, speed);
}

void vsimt_sms_policy_changed(struct vsimt_sms *sms, u64 now, bool replaced)
{
	lockdep_assert_held(sms->lock);
	vsimt_sms_ask_policy(sms, now, replaced);
}

static void run_busy(void *data, u32 first, u32 end)
{
	struct vsimt_sms *sms = data;

	vsimt_sm_run_each(sms->busy + first, end - first);
}

void vsimt_sms_run(struct vsimt_sms *sms, struct vsimt_workers *workers, u64 start, u64 end)
{
	u32 i, work = 0;

	lockdep_assert_held(sms->lock);
	WARN_ON_ONCE(end - start > sms->rules.window);
	sms->rules.start = start;
	sms->rules.end = min3(end, start + sms->rules.window, VSIMT_UNKNOWN);
	vsimt_sms_read_policy(sms);
	if (sms->watched)
		sms->watched->watch->count = 0;
	sms->nr_busy = 0;
	for (i = 0; i < sms->count; i++) {
		if (sms->next[i] < end) {
			sms->busy[sms->nr_busy++] = &sms->sm[i];
			work += sms->sm[i].work;
		}
	}
	sms->helpers = work >= PARALLEL_WORK ? workers : NULL;
	vsimt_workers_run(sms->helpers, run_busy, sms, sms->nr_busy);
}

void vsimt_sms_settle(struct vsimt_sms *sms, u64 now)
{
	struct vsimt_scheduler *scheduler;
	struct vsimt_sm *sm;

	lockdep_assert_held(sms->lock);
	for (sm = sms->sm; sm < sms->sm + sms->count; sm++) {
		vsimt_for_each_scheduler(scheduler, sm)
			vsimt_sm_settle(sm, scheduler, now);
		if (sms->rules.by_grid)
			vsimt_sm_sample_grids(sm, now);
	}
}

void vsimt_sms_counters(const struct vsimt_sms *sms, u32 sm, u64 now, struct vsimt_counters *out)
{
	lockdep_assert_held(sms->lock);
	vsimt_sm_counters(&sms->sm[sm], now, out);
}

void vsimt_sms_census(const struct vsimt_sms *sms, u32 sm, struct vsimt_warp_census *out)
{
	lockdep_assert_held(sms->lock);
	vsimt_sm_census(&sms->sm[sm], sms->rules.end, out);
}

void vsimt_sms_unwatch(struct vsimt_sms *sms)
{
	lockdep_assert_held(sms->lock);
	if (!sms->watched)
		return;
	kvfree(sms->watched->watch);
	sms->watched->watch = NULL;
	vsimt_sms_govern(sms, sms->watched);
	sms->watched = NULL;
}

int vsimt_sms_watch(struct vsimt_sms *sms, u32 sm, u64 from, u64 to)
{
	struct vsimt_watch *watch;

	lockdep_assert_held(sms->lock);
	watch = kvzalloc(struct_size(watch, issues, sms->rules.window * VSIMT_MAX_SCHEDULERS),
			 VSIMT_GFP_MODEL);
	if (!watch)
		return -ENOMEM;
	watch->from = from;
	watch->to = to;
	vsimt_sms_unwatch(sms);
	sms->watched = &sms->sm[sm];
	sms->watched->watch = watch;
	vsimt_sms_govern(sms, sms->watched);
	return 0;
}

u32 vsimt_sms_issues(struct vsimt_sms *sms, const struct vsimt_trace_issue **issues)
{
	if (!sms->watched)
		return 0;
	*issues = sms->watched->watch->issues;
	return sms->watched->watch->count;
}
