withr::local_envvar(FORMANTSTAT_CACHE = tempfile(), .local_envir = teardown_env())
withr::local_pdf(NULL, .local_envir = teardown_env())
