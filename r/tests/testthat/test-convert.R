test_that("data frames come back as they went", {
  trials <- simulated_trials()
  trials$text <- rep(c("007", NA, "é"), 48)
  trials$flag <- rep(c(TRUE, NA, FALSE), 48)
  trials$count <- 1:144
  trials$blank <- NA_character_
  trials$level <- factor(rep(c("b", NA, "a"), 48), c("b", "a", "unused"))
  back <- fs_cross_validate(trials)$trials
  expect_equal(back[names(trials)], trials, ignore_attr = "out.attrs")
  expect_type(back$same_speaker, "logical")
  expect_s3_class(fs_cross_validate(tibble::as_tibble(trials))$trials, "tbl_df")
})

test_that("a missing value never becomes a number", {
  expect_error(fs_cllr(c(1, 2, -1), c(TRUE, NA, FALSE)), class = "formantstat_input_error")
  trials <- transform(simulated_trials(), same_speaker = known_speaker == questioned_speaker)
  trials$same_speaker[2] <- NA
  expect_error(fs_cross_validate(trials), class = "formantstat_input_error")
  expect_error(fs_mclust(c(1:20, NA)), "missing", class = "formantstat_input_error")
})

test_that("errors and warnings are classed conditions", {
  expect_error(fs_measure("absent.wav"), "absent.wav does not exist", class = "formantstat_input_error")
  expect_error(fs_mclust(iris), "Species", class = "formantstat_error")
  expect_error(fs_mclust(faithful, modelNames = "VVV"), "model_names", class = "formantstat_input_error")
  expect_error(fs_mclust(faithful, G = 2.5), "whole number", class = "formantstat_input_error")
  expect_error(fs_compare("system.fstat", "a.wav", "b.wav"), "fs_load", class = "formantstat_input_error")
  expect_error(fs_mclust(cbind(1:9, 2:10), 3, "VVV"), class = "formantstat_fit_error")
  backwards <- transform(simulated_trials(), score = -score)
  expect_warning(fs_calibrate(backwards), "no weight", class = "formantstat_warning")
})

test_that("a result from an earlier session keeps its values and says what it lost", {
  fit <- fs_mclust(faithful, 2, "VVV")
  old <- unserialize(serialize(fit, NULL))
  expect_identical(old$mean, fit$mean)
  expect_output(print(old), "loglik")
  expect_error(predict(old), "fs_save", class = "formantstat_session_error")
})

test_that("Python starts on first use, and a wrong one is named and not replaced", {
  venv <- withr::local_tempfile()
  in_python("-m", "venv", "--without-pip", venv)
  empty <- file.path(venv, "bin", "python")
  withr::local_envvar(RETICULATE_PYTHON = empty, PYTHONPATH = NA, R_TESTS = NA)
  output <- run(file.path(R.home("bin"), "Rscript"), "-e", paste(
    "library(formantstat); stopifnot(!reticulate::py_available());",
    "tryCatch(fs_doctor(), formantstat_setup_error = function(e) writeLines(conditionMessage(e)));",
    "writeLines(Sys.getenv('RETICULATE_PYTHON'))"
  ))
  expect_match(output, "cannot load formantstat", all = FALSE)
  expect_identical(output[length(output)], empty)
})

test_that("with no Python at all, none is downloaded", {
  withr::local_envvar(RETICULATE_PYTHON = NA, RETICULATE_USE_MANAGED_VENV = NA, R_TESTS = NA)
  output <- run(file.path(R.home("bin"), "Rscript"), "-e", paste(
    "library(formantstat); Sys.setenv(PATH = tempdir(), HOME = tempdir());",
    "Sys.unsetenv(c('VIRTUAL_ENV', 'R_SESSION_INITIALIZED'));",
    "trace(utils::download.file, quote(stop('A download began.')), print = FALSE);",
    "tryCatch(fs_doctor(), formantstat_setup_error = function(e) writeLines(conditionMessage(e)));",
    "writeLines(Sys.getenv('RETICULATE_USE_MANAGED_VENV', 'unset'))"
  ))
  expect_match(output, "cannot load formantstat", all = FALSE)
  expect_no_match(output, "Downloading|A download began")
  expect_true("unset" %in% output)
})

test_that("the help names every argument of the Python functions", {
  pages <- lapply(tools::Rd_db("formantstat"), function(page) paste(as.character(page), collapse = ""))
  package <- reticulate::import("formantstat", convert = FALSE)
  functions <- list(fs_compare = package$System$compare, fs_validate = package$System$validate)
  for (verb in getNamespaceExports("formantstat")) {
    name <- sub("^fs_", "", verb)
    if (reticulate::py_has_attr(package, name)) functions[[verb]] <- package[[name]]
  }
  signature <- reticulate::py_eval(paste(
    "lambda f: [name for name, p in __import__('inspect').signature(f).parameters.items()",
    "if p.kind != p.VAR_KEYWORD]"
  ))
  for (verb in names(functions)) {
    page <- Find(function(text) grepl(sprintf("\\alias{%s}", verb), text, fixed = TRUE), pages)
    wanted <- setdiff(signature(functions[[verb]]), "self")
    found <- vapply(wanted, function(name) grepl(sprintf("\\b%s\\b", name), page), NA)
    expect_identical(wanted[!found], character(), label = paste("Missing from the help of", verb))
  }
})
