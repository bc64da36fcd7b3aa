session <- new.env(parent = emptyenv())

# The helper module in Python, which is started here, on first use.
python <- function() {
  if (is.null(session$module)) {
    session$module <- start_python()
  }
  session$module
}

start_python <- function() {
  if (!reticulate::py_available()) {
    if (!nzchar(Sys.getenv("RETICULATE_USE_MANAGED_VENV"))) {
      # Where no Python starts, reticulate would download an empty one.
      Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
      on.exit(Sys.unsetenv("RETICULATE_USE_MANAGED_VENV"))
    }
    # RETICULATE_PYTHON overrides this suggestion.
    found <- c(file.path(dirname(Sys.which("formantstat")), "python"), Sys.which(c("python", "python3")))
    for (path in utils::head(found[file.exists(found)], 1)) reticulate::use_python(path, required = FALSE)
  }
  module <- tryCatch(
    reticulate::import_from_path(
      "formantstat_r", system.file("python", package = "formantstat"), convert = FALSE
    ),
    error = stop_for_setup
  )
  engines <- reticulate::import("formantstat.mixture.engines", convert = FALSE)
  calls <- source(as.character(engines$R_SOURCE), local = new.env(parent = baseenv()))$value
  engines$use_r_session(
    reticulate::r_to_py(function(name, arguments) lapply(calls(name, arguments), as.array), convert = TRUE),
    R = as.character(getRversion()), mclust = as.character(getNamespaceVersion("mclust"))
  )
  reg.finalizer(session, function(...) if (reticulate::py_available()) module$finish(), onexit = TRUE)
  module
}

stop_for_setup <- function(failure) {
  where <- if (reticulate::py_available()) paste("The Python at", reticulate::py_exe()) else "Python"
  message <- paste0(
    where, " cannot load formantstat: ", sub("\n.*", "", conditionMessage(failure)), "\n",
    "Install the Python package (`pip install .` in the project's folder). Then restart R and, before ",
    "anything else, run Sys.setenv(RETICULATE_PYTHON = \"/path/to/that/python\"). ",
    "A Python from conda also needs conda, mamba or micromamba on PATH, or named in RETICULATE_CONDA."
  )
  fail(message, "setup_error")
}

fail <- function(message, classes = "input_error", ...) {
  stop(errorCondition(message, ..., class = paste0("formantstat_", c(classes, "error"))))
}

# Calls the Python package's function `name` or, given an `owner`, its method.
call_python <- function(name, arguments = list(), owner = NULL) {
  named <- if (is.null(names(arguments))) logical(length(arguments)) else nzchar(names(arguments))
  tibbles <- isTRUE(attr(owner, "tibbles")) || any(vapply(arguments, inherits, NA, "tbl_df"))
  outcome <- python()$call(
    to_python(owner), name,
    lapply(unname(arguments[!named]), to_python),
    Map(option_to_python, arguments[named], names(arguments)[named])
  )
  receive(outcome, tibbles)
}

# Gives Python's warnings, and then its error or its value.
receive <- function(outcome, tibbles = FALSE) {
  outcome <- reticulate::py_to_r(outcome)
  for (each in outcome[["warnings"]]) {
    classes <- paste0("formantstat_", c(unlist(each$classes), "warning"))
    warning(warningCondition(each$message, class = classes))
  }
  error <- outcome[["error"]]
  if (!is.null(error)) {
    fail(error$message, unlist(error$classes), traceback = error$traceback)
  }
  value <- from_python(outcome[["value"]], tibbles)
  if (is.null(value)) invisible() else value
}
