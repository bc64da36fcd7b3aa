# formantstat's calls to mclust. Evaluating this file gives one function, call(name, arguments):
#
#     call <- source("mclust.R", local = new.env(parent = baseenv()))$value
#
# `arguments` is a named list of numeric and character vectors; an argument that is not set is left out.
# A matrix travels as a vector, row after row, and row numbers count from 0. The answer is a named list of
# the same kind, or list(error = message). The caller's seed, search path and mclust options stay as they are.

# Mclust looks its own functions up from the calling frame, so everything here is defined under its namespace.
local(envir = new.env(parent = asNamespace("mclust")), {
  as_rows <- function(values, columns) {
    matrix(as.numeric(values), ncol = columns, byrow = TRUE, dimnames = list(NULL, paste0("x", seq_len(columns))))
  }

  data_of <- function(a) if (a$d == 1) as.numeric(a$x) else as_rows(a$x, a$d)

  flat <- function(matrix) as.numeric(t(matrix))

  prior_of <- function(a) {
    if (is.null(a[["shrinkage"]])) return(NULL)
    prior <- priorControl(shrinkage = a[["shrinkage"]])
    if (!is.null(a[["prior_mean"]])) prior$mean <- as.numeric(a[["prior_mean"]])
    scale <- as.numeric(a[["prior_scale"]])
    if (length(scale) > 0) prior$scale <- if (length(scale) == 1) scale else matrix(scale, a$d)
    prior
  }

  control_of <- function(a) {
    emControl(eps = a$eps, tol = as.numeric(a$tol), itmax = as.integer(a$itmax), equalPro = a$equal_pro == 1)
  }

  # A tree that may stop early: mclust's own form for it, from pairs of first rows.
  tree_of <- function(merges, n, d) {
    structure(
      matrix(as.numeric(merges) + 1, nrow = 2),
      initialPartition = structure(as.numeric(seq_len(n)), unique = n),
      dimensions = c(n, d), modelName = "VVV", class = "hc"
    )
  }

  # In one dimension there is no sigma, and `$` would match sigmasq in its place.
  mixture_of <- function(parameters, d) {
    G <- length(parameters$mean) / d
    sigma <- if (d == 1) rep_len(parameters$variance[["sigmasq"]], G) else parameters$variance[["sigma"]]
    list(pro = as.numeric(parameters$pro), mean = as.numeric(parameters$mean), sigma = as.numeric(sigma))
  }

  estimate_of <- function(fit, d) c(mixture_of(fit$parameters, d), list(z = flat(fit$z), loglik = fit$loglik))

  # mclust's options are global, and cannot be set unless it is attached. This mclustBIC reads ours instead.
  bic_with_options <- function(use) {
    ours <- list(hcModelName = "VVV", hcUse = use, subset = Inf, warn = FALSE)
    read_option <- function(name) if (name %in% names(ours)) ours[[name]] else mclust.options(name)
    environment(mclustBIC) <- list2env(list(mclust.options = read_option), parent = asNamespace("mclust"))
    mclustBIC
  }

  # Given a finished table, mclustICL would hand back its BICs.
  icl_of <- function(table, data) {
    cell <- function(G, model) {
      if (is.na(table[G, model])) return(NA_real_)
      icl.Mclust(summary(table, data, G = as.integer(G), modelNames = model))
    }
    outer(rownames(table), colnames(table), Vectorize(cell))
  }

  calls <- list(
    tree = function(a) {
      list(merges = as.numeric(hc(data_of(a), modelName = a$model, use = a$use)) - 1)
    },

    search = function(a) {
      mclustBIC <- bic_with_options(a$use)
      data <- data_of(a)
      start <- list()
      if (!is.null(a[["subset"]])) start$subset <- as.integer(a[["subset"]]) + 1L
      if (!is.null(a[["merges"]])) start$hcPairs <- tree_of(a[["merges"]], a$start_rows, a$d)
      table <- mclustBIC(
        data, G = as.integer(a$G), modelNames = as.character(a$models), prior = prior_of(a),
        control = control_of(a), initialization = start, verbose = FALSE
      )
      answer <- list(bic = flat(unclass(table)), codes = flat(attr(table, "returnCodes")))
      if (all(is.na(table))) return(answer)
      if (a$with_icl == 1) answer$icl <- flat(icl_of(table, data))
      fit <- Mclust(data, x = table, verbose = FALSE)
      c(answer, estimate_of(fit, a$d))
    },

    me = function(a) {
      fit <- me(data_of(a), a$model, as_rows(a$z, a$G), prior = prior_of(a), control = control_of(a), warn = FALSE)
      code <- attr(fit, "returnCode")
      c(list(code = code), if (!is.na(fit$loglik)) estimate_of(fit, a$d))
    },

    mstep = function(a) {
      z <- as_rows(a$z, a$G)
      fit <- mstep(data_of(a), a$model, z, prior = prior_of(a), control = control_of(a), warn = FALSE)
      code <- attr(fit, "returnCode")
      if (a$equal_pro == 1) fit$parameters$pro <- rep(1 / a$G, a$G) # mstep ignores equalPro
      c(list(code = code), if (code >= 0) mixture_of(fit$parameters, a$d))
    },

    estep = function(a) {
      model <- if (a$d == 1) "V" else "VVV"
      variance <- list(modelName = model, d = a$d, G = a$G)
      if (a$d == 1) {
        variance$sigmasq <- as.numeric(a$root)^2
      } else {
        variance$cholsigma <- aperm(array(as.numeric(a$root), c(a$d, a$d, a$G)), c(2, 1, 3))
      }
      mean <- if (a$d == 1) as.numeric(a$mean) else matrix(as.numeric(a$mean), a$d)
      parameters <- list(pro = as.numeric(a$pro), mean = mean, variance = variance)
      list(
        z = flat(estep(data_of(a), model, parameters, warn = FALSE)$z),
        log_density = as.numeric(dens(data_of(a), model, parameters, logarithm = TRUE, warn = FALSE))
      )
    }
  )

  function(name, arguments) {
    tryCatch(
      suppressWarnings(calls[[name]](arguments)),
      error = function(failure) list(error = conditionMessage(failure))
    )
  }
})
