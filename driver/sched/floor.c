// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "sched/floor.h"
#include "uapi/vsimt_policy.h"

int vsimt_floor_init(struct vsimt_floor *floor, const struct vsimt_profile *profile)
{
	u32 first, sm, rank = 0;

	floor->profile = profile;
	floor->recent = floor->maps;
	floor->sites = kvcalloc(profile->sms, sizeof(*floor->sites), GFP_KERNEL_ACCOUNT);
	floor->views = kvcalloc(profile->sms, sizeof(*floor->views), GFP_KERNEL_ACCOUNT);
	if (!floor->sites || !floor->views)
		return -ENOMEM;
	for (first = 0; first < profile->tie_stride; first++) {
		for (sm = first; sm < profile->sms; sm += profile->tie_stride) {
			struct vsimt_site *site = &floor->sites[sm];

			INIT_LIST_HEAD(&site->blocks);
			site->carveout = U32_MAX;
			floor->rank[sm] = rank;
			floor->by_rank[rank++] = sm;
			floor->views[sm].id = sm;
			vsimt_resources_init(&site->resources, profile, &floor->views[sm],
					     &floor->tpcs[sm / profile->tpc_sms]);
		}
	}
	return 0;
}

/* Also after a failed init. */
void vsimt_floor_fini(struct vsimt_floor *floor)
{
	kvfree(floor->sites);
	kvfree(floor->views);
}

static void log_change(struct vsimt_floor *floor, u32 sm)
{
	floor->changes[floor->nr_changes++ % VSIMT_FLOOR_CHANGES] = sm;
}

static noinline void note_tpc_change(struct vsimt_floor *floor, u32 sm)
{
	u32 size = floor->profile->tpc_sms, first = rounddown(sm, size), i;
	u32 carveout = floor->sites[sm].resources.tpc->carveout;
	bool matters = false;

	for (i = 0; i < floor->nr_maps; i++)
		matters |= floor->maps[i].demand.carveout != carveout;
	for (i = first; matters && i < min(first + size, floor->profile->sms); i++)
		log_change(floor, i);
}

/* A TPC that has @turned busy or idle changes the room on all its SMs, for other carve-outs. */
static inline void note_change(struct vsimt_floor *floor, u32 sm, bool turned)
{
	log_change(floor, sm);
	if (turned)
		note_tpc_change(floor, sm);
}

void vsimt_floor_take(struct vsimt_floor *floor, u32 sm, const struct vsimt_demand *demand,
		      struct vsimt_claim *claim)
{
	struct vsimt_resources *resources = &floor->sites[sm].resources;

	vsimt_resources_take(resources, floor->profile, demand, claim);
	note_change(floor, sm, resources->tpc->blocks == 1);
}

void vsimt_floor_give(struct vsimt_floor *floor, u32 sm, const struct vsimt_demand *demand,
		      const struct vsimt_claim *claim)
{
	struct vsimt_resources *resources = &floor->sites[sm].resources;

	vsimt_resources_give(resources, floor->profile, demand, claim);
	note_change(floor, sm, !resources->tpc->blocks);
}

static void forget_sm(struct vsimt_room_map *map, u32 rank)
{
	u32 room = map->room[rank];

	if (!room) {
		map->lacking_count[map->lacking[rank]]--;
		return;
	}
	vsimt_mask_flip(&map->with_room[room - 1], rank);
	map->levels &= ~((u64)!--map->room_count[room - 1] << (room - 1));
	map->total -= room;
}

static __always_inline void learn_sm(struct vsimt_room_map *map, const struct vsimt_floor *floor,
				     u32 sm)
{
	enum vsimt_wait_reason lacking;
	u32 rank = floor->rank[sm], room;

	room = vsimt_resources_room(&floor->sites[sm].resources, floor->profile, &map->demand,
				    &lacking);
	map->room[rank] = room;
	if (!room) {
		map->lacking[rank] = lacking;
		map->lacking_count[lacking]++;
		return;
	}
	vsimt_mask_flip(&map->with_room[room - 1], rank);
	map->room_count[room - 1]++;
	map->levels |= BIT_ULL(room - 1);
	map->total += room;
}

static inline bool map_is_for(const struct vsimt_room_map *map, const struct vsimt_demand *demand,
			      const struct vsimt_mask *allowed)
{
	return map->demand.warps == demand->warps && map->demand.shares == demand->shares &&
	       map->demand.share_registers == demand->share_registers &&
	       map->demand.shared == demand->shared && map->demand.carveout == demand->carveout &&
	       vsimt_mask_equal(&map->allowed, allowed);
}

static void draw_map(struct vsimt_floor *floor, struct vsimt_room_map *map,
		     const struct vsimt_demand *demand, const struct vsimt_mask *allowed)
{
	u32 sm;

	memset(map, 0, sizeof(*map));
	map->demand = *demand;
	map->allowed = *allowed;
	map->nr_changes = floor->nr_changes;
	vsimt_for_each_sm(sm, allowed)
		learn_sm(map, floor, sm);
}

static bool can_catch_up(const struct vsimt_floor *floor, const struct vsimt_room_map *map)
{
	return floor->nr_changes - map->nr_changes <= VSIMT_FLOOR_CHANGES;
}

static noinline struct vsimt_room_map *find_map(struct vsimt_floor *floor,
						const struct vsimt_demand *demand,
						const struct vsimt_mask *allowed)
{
	u32 i = 0;

	while (i < floor->nr_maps && !map_is_for(&floor->maps[i], demand, allowed))
		i++;
	if (i == floor->nr_maps) {
		i = floor->victim++ % VSIMT_ROOM_MAPS;
		floor->nr_maps = max(floor->nr_maps, i + 1);
	} else if (can_catch_up(floor, &floor->maps[i])) {
		return &floor->maps[i];
	}
	draw_map(floor, &floor->maps[i], demand, allowed);
	return &floor->maps[i];
}

/* The result is good until the next call that changes @floor. */
const struct vsimt_room_map *vsimt_floor_map(struct vsimt_floor *floor,
					     const struct vsimt_demand *demand,
					     const struct vsimt_mask *allowed)
{
	struct vsimt_room_map *map = floor->recent;

	if (!map_is_for(map, demand, allowed) || !can_catch_up(floor, map)) {
		map = find_map(floor, demand, allowed);
		floor->recent = map;
	}
	while (map->nr_changes != floor->nr_changes) {
		u32 sm = floor->changes[map->nr_changes++ % VSIMT_FLOOR_CHANGES];

		if (allowed->bits[BIT_WORD(sm)] & BIT_MASK(sm)) {
			forget_sm(map, floor->rank[sm]);
			learn_sm(map, floor, sm);
		}
	}
	return map;
}

/* The first SM among those with most room. There is some room. */
u32 vsimt_floor_most_room(const struct vsimt_floor *floor, const struct vsimt_room_map *map)
{
	return floor->by_rank[vsimt_mask_first(&map->with_room[__fls(map->levels)])];
}

/* List the SMs that have room, in the order for ties. Returns how many. */
u32 vsimt_floor_options(const struct vsimt_floor *floor, const struct vsimt_room_map *map,
			struct vsimt_option *options)
{
	u32 rank, count = 0;

	for (rank = 0; rank < floor->profile->sms; rank++) {
		options[count] = (struct vsimt_option){ floor->by_rank[rank], map->room[rank] };
		count += !!map->room[rank];
	}
	return count;
}

/* What the greatest number of SMs lack. */
enum vsimt_wait_reason vsimt_floor_lacking(const struct vsimt_room_map *map)
{
	enum vsimt_wait_reason reason, worst = VSIMT_WAIT_THREADS;

	for (reason = VSIMT_WAIT_REGISTERS; reason <= VSIMT_WAIT_CARVEOUT; reason++)
		if (map->lacking_count[reason] > map->lacking_count[worst])
			worst = reason;
	return worst;
}
