/* A running GEMM program (experiments/gemm). Each request is one worker_ask and one worker_answer, so that
 * several workers can be asked before any is awaited. */
#pragma once

#include "gemm/case.h"
#include "launch/launch.h"

typedef struct {
    pid_t process; /* 0 once it is gone */
    int socket, errors;
    double timeout_s; /* for one answer */
    Reply kept_back;  /* the answer to a request that was not sent */
} Worker;

/* Uses the launch's argv, environment, cpus and timeout_s. The first answer says whether it started. */
Worker worker_start(const Launch *launch);

/* The only way to the GPU: a case with a hazard is not sent, and gets ANSWER_UNASKED. So does a check of
 * too many passes. `count` is as protocol.h says; a check works out its own. */
void worker_ask(Worker *worker, Verb verb, const GemmCase *product, int count);

/* A crash or a hang is ANSWER_FAILED, after which the worker is gone. `trouble` explains every answer but
 * done and wrong. */
Reply worker_answer(Worker *worker);

/* Both end it, if it is not gone. Only worker_stop waits for that, and one must always follow. */
void worker_dismiss(const Worker *worker);
void worker_stop(Worker *worker);
