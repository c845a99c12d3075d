#include "bench/harness/plan.h"

#include "bench/harness/exchange.h"
#include "bench/harness/json.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool read_config(tm_plan *plan, const char *path, tm_message *why) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *text = rank == 0 ? tm_config_load(path, why) : NULL;
    if (!tm_all_content(MPI_COMM_WORLD, rank != 0 || text, why))
        return false;
    text = tm_text_broadcast(MPI_COMM_WORLD, 0, text);
    bool good = tm_config_parse(&plan->config, path, text, why);
    free(text);
    return good;
}

static bool is_chosen(const tm_config *config, int k, const json_t *names) {
    bool chosen = !names;
    for (size_t n = 0; n < json_array_size(names); n++)
        chosen |= tm_section_is_named(config, k, tm_json_text_at(names, n));
    return chosen;
}

static bool all_name_sections(const tm_plan *plan, const json_t *names, tm_message *why) {
    for (size_t n = 0; n < json_array_size(names); n++) {
        bool found = false;
        for (int k = 0; k < plan->config.count; k++)
            found |= tm_section_is_named(&plan->config, k, tm_json_text_at(names, n));
        if (!found)
            return tm_refuse(why, "--section %s: %s has no such section", tm_json_text_at(names, n),
                             plan->given.config);
    }
    return true;
}

static void add_part(tm_plan *plan, const tm_options *command_line, const tm_section *section) {
    tm_part_of_plan *part = &plan->part[plan->parts++];
    *part = (tm_part_of_plan){
        .section = section,
        .options = {.benchmark = section ? section->benchmark : command_line->benchmark}};
    tm_options_inherit(&part->options, command_line);
    if (section)
        tm_options_inherit(&part->options, &section->options);
    tm_options_complete(&part->options);
}

/* Takes the sections of one benchmark, or with NULL of all. */
static bool find_parts(tm_plan *plan, const char *benchmark, tm_options *command_line,
                       tm_message *why) {
    *plan = (tm_plan){.given = tm_first_values(command_line)};
    const char *path = plan->given.config;
    const json_t *names = *tm_values_of(command_line, "section");
    if (!path && (names || !benchmark))
        return tm_refuse(why, "--%s needs --config", names ? "section" : "list-sections");
    if (path && !(read_config(plan, path, why) && all_name_sections(plan, names, why)))
        return false;
    plan->part = tm_allocate(tm_max(plan->config.count, 1), sizeof *plan->part);
    if (!path)
        add_part(plan, command_line, NULL);
    for (int k = 0; k < plan->config.count; k++)
        if ((!benchmark || tm_is(plan->config.section[k].benchmark, benchmark)) &&
            is_chosen(&plan->config, k, names))
            add_part(plan, command_line, &plan->config.section[k]);
    return plan->parts > 0 || tm_refuse(why, "%s has no [%s] section%s", path, benchmark,
                                        names ? " among those of --section" : "");
}

/* Puts the config's line before a message: that of the option it starts with, or the section's. */
static bool blame(const tm_plan *plan, const tm_part_of_plan *part, tm_message *why) {
    if (!part->section)
        return false;
    tm_message cause = *why;
    char name[32] = "";
    const tm_option *option =
        sscanf(cause.text, "--%31[a-z-]", name) ? tm_option_named(name) : NULL;
    int line = option ? part->options.line[option - tm_option_table] : 0;
    return tm_refuse(why, "%s:%d: %s", plan->given.config, line ? line : part->section->line,
                     cause.text);
}

static bool agrees_on_launch(const tm_plan *plan, const tm_part_of_plan *part, tm_message *why) {
    for (int k = 0; k < tm_option_count; k++) {
        const json_t *first = plan->part[0].options.values[k];
        const json_t *own = part->options.values[k];
        if (tm_option_table[k].traits & TM_LAUNCH && own != first && !json_equal(own, first))
            return tm_refuse(why, "--%s holds for a whole launch; set it before the first section",
                             tm_option_table[k].name);
    }
    return true;
}

bool tm_plan_make(tm_plan *plan, const tm_benchmark *benchmark, tm_options *command_line,
                  tm_machine *machine, tm_message *why) {
    if (!find_parts(plan, benchmark->name, command_line, why))
        return false;
    if (*tm_values_of(command_line, "np"))
        return tm_refuse(why, "--np is for scripts/sweep; give the launcher the number of ranks");
    double combinations = 0;
    for (tm_part_of_plan *part = plan->part; part < plan->part + plan->parts; part++) {
        if (!agrees_on_launch(plan, part, why) ||
            !tm_cases_expand(&part->cases, benchmark, &part->options, machine, why))
            return blame(plan, part, why);
        combinations += part->cases.combinations;
        if (combinations > TM_MOST_CASES)
            return tm_refuse(why, "the options make %.0f cases, and the limit is %d", combinations,
                             TM_MOST_CASES) ||
                   blame(plan, part, why);
    }
    for (tm_part_of_plan *part = plan->part; part < plan->part + plan->parts; part++) {
        if (!tm_cases_check(&part->cases, why))
            return blame(plan, part, why);
        plan->count += part->cases.count;
    }
    const tm_case *given = &plan->given;
    plan->given = tm_first_values(&plan->part[0].options);
    /* For earlier records. Those of a section that allows skips say so themselves. */
    plan->given.allow_skip = tm_first_values(command_line).allow_skip;
    if ((given->resume || given->retry) && !given->out)
        return tm_refuse(why, "--%s needs --out", given->retry ? "retry" : "resume");
    if (given->trace && given->sweep_plan)
        return tm_refuse(why, "--trace is for a single launch: a sweep's would overwrite it");
    return plan->count <= 1 || !given->save ||
           tm_refuse(why, "--save takes one case, and the options make %" PRId64, plan->count);
}

bool tm_plan_list_sections(tm_plan *plan, tm_options *command_line, bool print, tm_message *why) {
    if (!find_parts(plan, NULL, command_line, why))
        return false;
    for (tm_part_of_plan *part = plan->part; part < plan->part + plan->parts && print; part++) {
        const json_t *counts = *tm_values_of(&part->options, "np");
        for (size_t k = 0; k < json_array_size(counts); k++)
            printf("section %d: %s, np %lld%s%s\n", (int)(part->section - plan->config.section) + 1,
                   part->section->benchmark, json_integer_value(json_array_get(counts, k)),
                   *part->section->label ? ", " : "", part->section->label);
    }
    return true;
}

bool tm_next_case(const tm_part_of_plan *part, int64_t *index, tm_planned *planned) {
    for (; *index < (int64_t)part->cases.combinations; ++*index)
        if (!(part->done && part->done[*index]) && tm_case_at(&part->cases, *index, planned))
            return true;
    return false;
}

double tm_expected_seconds(const tm_benchmark *benchmark, const tm_case *c) {
    const double cpu_flops = 3e10, gpu_flops = 2e13, entries_per_second = 1e8, overhead = 1e-3;
    tm_problem problem = benchmark->describe(c);
    double flops = 0;
    double entries = 0;
    for (int phase = 0; phase < problem.phases; phase++)
        flops += fmax(problem.flops[phase], 0);
    for (int k = 0; k < problem.arrays; k++)
        entries += (double)problem.array[k].rows * (double)problem.array[k].cols;
    double ranks = (double)(c->p * c->q);
    double once = flops / ranks / (tm_is(c->device, "gpu") ? gpu_flops : cpu_flops);
    double check = tm_is(c->check, "full") ? 4 * flops / cpu_flops : 0;
    /* Sparse work has no count beforehand. Take that of a 3D grid, some of it on the host. */
    if (problem.arrays == 0 && flops == 0)
        once =
            10 * pow((double)c->n, 2) * (double)(1 + tm_max(c->steps, c->file_count)) / cpu_flops;
    return overhead + entries / ranks / entries_per_second +
           once * (double)(c->warmup + c->repeat) + check;
}

tm_work tm_work_left_in(const tm_part_of_plan *part) {
    tm_work left = {0, 0};
    tm_planned planned;
    for (int64_t index = 0; tm_next_case(part, &index, &planned); index++) {
        left.cases++;
        left.seconds += tm_expected_seconds(part->cases.benchmark, &planned.c);
    }
    return left;
}

tm_work tm_work_left(const tm_plan *plan) {
    tm_work left = {0, 0};
    for (int k = 0; k < plan->parts; k++) {
        tm_work in_part = tm_work_left_in(&plan->part[k]);
        left = (tm_work){left.cases + in_part.cases, left.seconds + in_part.seconds};
    }
    return left;
}

void tm_plan_free(tm_plan *plan) {
    for (tm_part_of_plan *part = plan->part; plan->part && part < plan->part + plan->parts;
         part++) {
        free(part->done);
        tm_cases_free(&part->cases);
        tm_options_free(&part->options);
    }
    free(plan->part);
    tm_config_free(&plan->config);
}
