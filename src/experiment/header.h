/* Makes run.json's contents. */
#pragma once

#include "experiment/session.h"

/* For a run without toolkits. */
Setting setting_new(const Options *options, Machine machine);

Setting session_setting(const Session *session, Machine machine);
