#include "experiment/sample.h"

#include "base/files.h"
#include "record/run.h"

#include <math.h>
#include <string.h>

static double milliseconds(int64_t from_ns, int64_t to_ns) {
    return (double)(to_ns - from_ns) / 1e6;
}

static const char *foreign_library(const Messages *messages, const Program *program) {
    EACH (path, messages->mapped) {
        const char *stem = library_stem(*path);
        if (words_have(WORDS("libcudart", "libcublas", "libcublasLt"), stem) &&
            !same_file(*path, toolkit_library(program->toolkit, stem + strlen("lib"))))
            return format("it mapped %s, which is not toolkit %s's", *path, program->toolkit->name);
    }
    return NULL;
}

const char *gpu_refusal(const Messages *messages) {
    enum { RUNTIME_NO_MEMORY = 2, RUNTIME_BUSY = 46, CUBLAS_NO_MEMORY = 3 };
    const bool is_runtime = starts_with(or_else(messages->failed_call, ""), "cuda");
    if (messages->error_code == (is_runtime ? RUNTIME_NO_MEMORY : CUBLAS_NO_MEMORY))
        return "the GPU is short of memory";
    return is_runtime && messages->error_code == RUNTIME_BUSY ? "the GPU is busy" : NULL;
}

static const char *failure_of(const Sample *sample, const Program *program) {
    const Messages *messages = &sample->messages;
    const Outcome *outcome = &sample->outcome;
    if (messages->wrong)
        return format("wrong result: %s", messages->wrong);
    if (messages->failed_call)
        return format("%s returned error %ld%s", messages->failed_call, messages->error_code,
                      gpu_refusal(messages) ? format(" (%s)", gpu_refusal(messages)) : "");
    if (!outcome_ok(outcome))
        return outcome_text(outcome, true);
    if (!program || messages->problem)
        return messages->problem;
    if (!(outcome->start_ns <= messages->preinit_ns && messages->preinit_ns <= messages->main_ns &&
          messages->main_ns <= messages->exit_ns && messages->exit_ns <= outcome->end_ns &&
          messages->mapped.count))
        return "it ended without the probe's report: it must return from main or call exit, with its "
               "descriptors open";
    return foreign_library(messages, program);
}

static void derive_phases(const Sample *sample) {
    const Messages *messages = &sample->messages;
    json_t *values = messages->values;
    const double load = milliseconds(sample->outcome.start_ns, messages->main_ns);
    const double ready = load + fmax(0, get_number(values, "dlopen"));
    set_number(values, "loader", milliseconds(sample->outcome.start_ns, messages->preinit_ns));
    set_number(values, "constructors", milliseconds(messages->preinit_ns, messages->main_ns));
    set_number(values, "load", load);
    set_number(values, "ready", ready);
    set_number(values, "exit", milliseconds(messages->exit_ns, sample->outcome.end_ns));
    /* NAN, and so absent, unless every phase was reported. */
    set_number(values, "first_result",
               ready + get_number(values, "driver") + get_number(values, "context") +
                   get_number(values, "create") + get_number(values, "set_vector") +
                   get_number(values, "first_sgemm"));
}

Sample sample_of(Outcome outcome, const Program *program) {
    Sample sample = {outcome, messages_parse(outcome.messages), NULL};
    sample.failure = failure_of(&sample, program);
    set_number(sample.messages.values, "wall", milliseconds(outcome.start_ns, outcome.end_ns));
    if (program && !sample.failure)
        derive_phases(&sample);
    return sample;
}

void sample_release(Sample *sample) {
    json_decref(sample->messages.values);
}

Words shipped_files(const Sample *sample, const Program *program) {
    Words files = WORDS(program->product.path);
    EACH (path, sample->messages.mapped)
        if (is_toolkit_file(*path))
            words_add_once(&files, *path);
    return files;
}
