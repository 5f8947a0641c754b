#pragma once

#include "experiment/session.h"

json_t *session_header(const Session *session);

/* Fails unless the two headers name the same hardware, driver, toolkits and linklab. */
void require_same_setting(const json_t *stored, const json_t *present);
