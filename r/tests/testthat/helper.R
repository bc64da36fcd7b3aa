# Log-normal frames about each speaker's own means. Ids such as 007 must stay text.
simulated_frames <- function(speakers, rows = 100) {
  one_speaker <- function(speaker) {
    withr::local_seed(speaker)
    own <- log(c(F1 = 500, F2 = 1500, F3 = 2500)) + rnorm(3, sd = 0.05)
    logs <- matrix(rnorm(6 * rows, own, 0.08), ncol = 3, byrow = TRUE, dimnames = list(NULL, names(own)))
    session <- rep(1:2, each = rows)
    data.frame(speaker = sprintf("%03d", speaker), session, time = 1:rows / 100, exp(logs))
  }
  do.call(rbind, lapply(speakers, one_speaker))
}

simulated_trials <- function() {
  withr::local_seed(1)
  trials <- expand.grid(known_speaker = letters[1:12], questioned_speaker = letters[1:12])
  same <- trials$known_speaker == trials$questioned_speaker
  cbind(trials, score = rnorm(144, 3 * same), other = rnorm(144))
}

quick_train <- function(frames, ...) fs_train(frames, method = "map", components = 2, engine = "native", ...)

run <- function(program, ...) {
  output <- suppressWarnings(system2(program, shQuote(c(...)), stdout = TRUE, stderr = TRUE))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  output
}

in_python <- function(...) run(reticulate::py_exe(), ...)
