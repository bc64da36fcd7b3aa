#' Train, calibrate and validate a system
#'
#' Speakers with recordings from two sessions calibrate and validate the system, and the others are its
#' background. `fs_validate()` gives that cross-validation or, with a manifest, tests the finished system on
#' new speakers.
#'
#' @param manifest A manifest (a file or a data frame with `path`, `speaker` and `session`), a folder, or a
#'   table or data frame of frames with `speaker` and `session`. Read ids as text: `007` is not `7`.
#' @param system The result of `fs_train()` or [fs_load()].
#' @param out A folder in which to write trials.csv, metrics.json and report.html.
#' @param ... `where`, `formant_set`, `cache` and `skip_bad`, as for [fs_measure()]. For `fs_train()` also:
#'   * `method`: the speaker method, if not the default: `"becker2008"`, `"map"` or `"mvkd"`, for example.
#'   * `population`: who the reference speakers are, in words, for the reports.
#'   * `known_condition`, `questioned_condition`: the manifest's conditions that are like the case's.
#'   * `known_seconds`, `questioned_seconds`: cut recordings to this many seconds of vowels.
#'   * `match_case`: a comparison, or its result.json, whose durations and channels the system should have.
#'   * `channel_matching`: `FALSE` leaves each condition in its own channel.
#'   * `split_recordings`: `TRUE` compares halves of one recording, which gives optimistic figures.
#'   * `features`, `components`: the columns to use, and the size of the mixtures.
#'   * `ubm`: a ready-made background model of frames in hertz, or of their natural logarithms: an `Mclust`
#'     or `densityMclust` object, its .rds file, or a fit from [fs_mclust()].
#'   * `f0`: `FALSE` keeps the method from using F0.
#'   * `calibrator`: `"logistic"` (the default), `"bigaussian"` or `"kde"`.
#'   * `preset`: the measuring settings, if not the method's own.
#'   * `engine`, `seed`: as for [fs_mclust()].
#' @return A [result][fs_object]. A validation has `trials`, a data frame, and `metrics`, a list that starts
#'   with `cllr`, `cllr_min` and `eer`.
#' @examples
#' frames <- fs_librispeech()
#' frames <- frames[frames$speaker %in% unique(frames$speaker)[1:30], ]
#' system <- fs_train(frames, method = "map", components = 4, engine = "native")
#' fs_validate(system)$metrics$cllr
#' @export
fs_train <- function(manifest, ...) call_python("train", list(manifest, ...))

#' @rdname fs_train
#' @export
fs_validate <- function(system, manifest = NULL, ..., out = NULL) {
  saved_in(call_method(system, "validate", list(manifest, ...), "fs_train() or fs_load()"), out)
}

saved_in <- function(result, out) {
  if (!is.null(out)) fs_save(result, out)
  result
}

#' The likelihood ratio for a case
#'
#' `fs_rerun()` computes a saved result again from its inputs, and says whether it `agrees`.
#'
#' @inheritParams fs_train
#' @param known One or more recordings of the known speaker: audio, tables of formants, or data frames.
#' @param questioned One questioned recording.
#' @param out A folder in which to write result.json and report.html.
#' @param result A saved result.json, or its folder.
#' @param ... Further options, by name:
#'   * `case`: a TOML file, or a named list, of details and propositions for the report.
#'   * `known_part`, `questioned_part`: the part of the files to use, as in `list(channel = 2, end = 90)`.
#'   * `cache`: as for [fs_measure()].
#' @return A [result][fs_object], whose `log10_lr` is the figure to report. If the case lies outside what was
#'   validated, that is `NA`, with a warning, and `reasons` says why. `score` is not a likelihood ratio.
#' @examples
#' frames <- fs_librispeech()
#' speakers <- unique(frames$speaker[frames$session == "2"])
#' reference <- frames[frames$speaker %in% speakers[2:25], ]
#' system <- fs_train(reference, method = "map", components = 4, engine = "native")
#' own <- frames[frames$speaker == speakers[1], ]
#' fs_compare(system, known = own[own$session == "1", ], questioned = own[own$session == "2", ])
#' @export
fs_compare <- function(system, known, questioned, ..., out = NULL) {
  saved_in(call_method(system, "compare", list(known, questioned, ...), "fs_train() or fs_load()"), out)
}

#' @rdname fs_compare
#' @export
fs_rerun <- function(result) call_python("rerun", list(result))
