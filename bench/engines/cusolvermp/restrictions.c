#include "bench/engines/cusolvermp/restrictions.h"

static bool needs(bool met, const char *what, tm_message *why) {
    return met || tm_refuse(why, "cuSOLVERMp needs %s", what);
}

static bool a_is_aligned(const tm_case *c, tm_message *why) {
    return needs(c->mb == c->nb, "square tiles", why) &&
           needs((c->ia - 1) % c->mb == 0 && (c->ja - 1) % c->nb == 0,
                 "A to start on a tile boundary", why);
}

static bool b_follows_a(const tm_case *c, tm_message *why) {
    return c->nrhs == 0 || (needs(c->nrhs == 1, "one right-hand side at most", why) &&
                            needs(c->mb_b == c->mb, "B's tiles as tall as A's", why) &&
                            needs(c->ib == c->ia, "B to start in the same row as A", why));
}

bool tm_mp_takes_cholesky(const tm_case *c, tm_message *why) {
    return a_is_aligned(c, why) && b_follows_a(c, why);
}

bool tm_mp_takes_lu(const tm_case *c, tm_message *why) {
    return b_follows_a(c, why) &&
           needs(c->nrhs == 0 || tm_is(c->trans, "N"), "a system that is not transposed", why);
}

/* Its ormqr on several ranks fails, or is wrong, for a B that is narrower than A. */
bool tm_mp_takes_qr(const tm_case *c, tm_message *why) {
    return a_is_aligned(c, why) && b_follows_a(c, why) &&
           needs(c->nrhs == 0 || c->p * c->q == 1, "one rank to solve by QR; --nrhs 0 only factors",
                 why) &&
           needs(c->nrhs == 0 || (c->jb - 1) % c->nb_b == 0, "B to start on a tile boundary", why);
}

static bool is_plain(const tm_case *c, int64_t mb, int64_t nb, int64_t i, int64_t j,
                     tm_message *why) {
    return needs(mb == c->nb && nb == c->nb, "the same square tiles throughout an eigenproblem",
                 why) &&
           needs(i == 1 && j == 1, "an eigenproblem without offsets", why);
}

bool tm_mp_takes_eig(const tm_case *c, tm_message *why) {
    return needs(c->nev == c->n, "to compute all the eigenvectors", why) &&
           is_plain(c, c->mb, c->nb, c->ia, c->ja, why) &&
           needs((c->nb & (c->nb - 1)) == 0, "an eigenproblem's tile to be a power of two", why) &&
           is_plain(c, c->mb_z, c->nb_z, c->iz, c->jz, why) &&
           (!c->generalized ||
            (needs(c->part == TM_LOWER, "--uplo L for a generalized problem", why) &&
             is_plain(c, c->mb_b, c->nb_b, c->ib, c->jb, why)));
}
