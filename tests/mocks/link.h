/* For a program that is linked with the library's objects and with link.c. */
#ifndef TM_MOCK_LINK_H
#define TM_MOCK_LINK_H

#include <stdbool.h>

typedef struct {
    bool cannot_open; /* then the other ranks' links never finish opening */
    bool is_cut;      /* collectives deliver rubbish, and no queue ever empties */
    bool sees_fault;  /* after a while */
} mock_link_settings;

extern mock_link_settings mock_link;

#endif
