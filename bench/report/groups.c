#include "bench/report/groups.h"

static bool is_timed(const tm_entry *entry) {
    const tm_timing *total = tm_phase_named(entry, "total");
    return tm_succeeded(entry) && total && total->median > 0;
}

tm_groups tm_group_by(const tm_entries *run, const char *(*name_of)(const tm_entry *)) {
    tm_groups groups = {tm_keep(run->count, sizeof *groups.at)};
    tm_group **group_of = tm_keep(run->count, sizeof(void *));
    json_t *places = json_object();
    for (int64_t k = 0; k < run->count; k++) {
        if (!is_timed(run->at[k]))
            continue;
        const char *name = name_of(run->at[k]);
        if (!json_object_get(places, name)) {
            json_object_set_new(places, name, json_integer(groups.count));
            groups.at[groups.count++].name = name;
        }
        group_of[k] = &groups.at[json_integer_value(json_object_get(places, name))];
        group_of[k]->count++;
    }
    json_decref(places);
    for (tm_group *group = groups.at; group < groups.at + groups.count; group++)
        *group = (tm_group){group->name, tm_keep(group->count, sizeof *group->at)};
    for (int64_t k = 0; k < run->count; k++)
        if (group_of[k])
            group_of[k]->at[group_of[k]->count++] =
                (tm_timed){run->at[k], tm_phase_named(run->at[k], "total")};
    return groups;
}
