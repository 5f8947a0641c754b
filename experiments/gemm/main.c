/* The GEMM program: it checks and times whatever product the harness asks for. See protocol.h. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static Reply reply;

static void send_reply(void) {
    if (send(STDIN_FILENO, &reply, sizeof reply, MSG_NOSIGNAL) != (ssize_t)sizeof reply)
        _exit(1);
}

void must(const char *call, int status) {
    if (status == 0)
        return;
    reply.answer = ANSWER_FAILED;
    snprintf(reply.trouble, sizeof reply.trouble, "%.*s returned error %d", (int)strcspn(call, "("), call,
             status);
    send_reply();
    _exit(1);
}

int main(void) {
    int devices = 0;
    MUST(cudaGetDeviceCount(&devices));
    MUST(cudaFree(NULL));
    CudaStream stream = call_start();
    send_reply(); /* the first says that the program is ready */

    GemmRequest request;
    while (recv(STDIN_FILENO, &request, sizeof request, 0) == (ssize_t)sizeof request) {
        reply = (Reply){.answer = ANSWER_DONE};
        switch (request.verb) {
        case VERB_CHECK:
            check_product(&request, &reply);
            break;
        case VERB_LOAD:
            rate_load(&request, stream, &reply);
            break;
        case VERB_TIME:
            rate_time(request.count, stream, &reply);
            break;
        case VERB_TIME_HOST:
            rate_time_host(request.count, stream, &reply);
            break;
        }
        send_reply();
    }
    _exit(0); /* the libraries' destructors take long, and there is nothing to save */
}
