/* Reading the command line, and describing it. */
#include "bench/harness/options.h"
#include "validate/source.h"

#include <getopt.h>

enum { MOST_SPELLINGS = 2 * TM_MOST_OPTIONS, LONGEST_NAME = 24, FIRST_CODE = 256 };

typedef struct {
    struct option table[MOST_SPELLINGS + 1];
    char names[MOST_SPELLINGS][LONGEST_NAME];
    int count;
} spellings;

static void add_spellings(spellings *all, const char *names, int index) {
    for (const char *at = names; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char *name = all->names[all->count];
        snprintf(name, LONGEST_NAME, "%.*s", (int)strcspn(at, ","), at);
        int argument =
            tm_option_table[index].kind == TM_FLAG ? optional_argument : required_argument;
        all->table[all->count++] = (struct option){name, argument, NULL, FIRST_CODE + index};
    }
}

/* NVIDIA's samples write -verbose 0 and -verbose 1. */
static bool is_value_of_flag(const tm_option *flag, const char *next) {
    return flag->traits & TM_LIST ? next[0] != '-' : tm_word_in("0,1", next) != NULL;
}

bool tm_options_parse(tm_options *options, int argc, char **argv, tm_message *why) {
    spellings all = {0};
    for (int k = 0; k < tm_option_count; k++) {
        add_spellings(&all, tm_option_table[k].name, k);
        add_spellings(&all, tm_option_table[k].aliases, k);
    }
    opterr = 0;
    for (int at = optind; at < argc; at = optind) {
        int code = getopt_long_only(argc, argv, "+:", all.table, NULL);
        int name_length = (int)strcspn(argv[at], "=");
        if (code == -1)
            return tm_refuse(why, "\"%s\" is not an option; see --help", argv[at]);
        if (code == ':')
            return tm_refuse(why, "%s needs a value", argv[at]);
        if (code < FIRST_CODE)
            return tm_refuse(why, "%.*s: no such option; see --help", name_length, argv[at]);
        const tm_option *option = &tm_option_table[code - FIRST_CODE];
        const char *text = optarg;
        if (!text)
            text = optind < argc && is_value_of_flag(option, argv[optind]) ? argv[optind++] : "1";
        tm_message cause;
        if (!tm_options_set(options, option, text, &cause))
            return tm_refuse(why, "%.*s: %s", name_length, argv[at], cause.text);
    }
    return true;
}

void tm_print_help(const char *benchmark, const char *summary) {
    printf("Usage: mpiexec -n RANKS tm-%s [OPTION...]\n%s\n\n"
           "Options marked * take a list or a range, such as 256,512 or 1000:5000:1000 or\n"
           "4Ki:32Ki:x2. One launch runs their product.\n\n",
           benchmark, summary);
    for (const tm_option *o = tm_option_table; o < tm_option_table + tm_option_count; o++) {
        if (!o->help || !tm_option_applies(o, benchmark))
            continue;
        int width =
            printf("  --%s%s %s", o->name, o->traits & TM_LIST ? "*" : "", o->form ? o->form : "");
        printf("%*s%s", (int)tm_max(1, 32 - width), "", o->help);
        if (o->preset && o->kind != TM_FLAG)
            printf(" (%s)", o->preset);
        putchar('\n');
    }
    int column = printf("\nKinds of matrix:");
    for (const char *const *kind = tm_matrix_kinds; *kind; kind++)
        column = column > 80 ? printf("\n  %s", *kind) : column + printf(" %s", *kind);
    printf("\n\nThe flags of NVIDIA's samples work too, such as -n 10 -mbA 2 -p 2 -q 1.\n"
           "Exit 0: every case passed. 1: one did not, or none ran. 2: bad options or input.\n");
}
