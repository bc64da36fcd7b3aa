test_that("a case has one LR in R, Python and the shell, whichever saved the system", {
  withr::local_dir(fs_write_example(withr::local_tempdir()))
  system <- quick_train("reference.csv")
  fs_save(system, "from-r.fstat")
  result <- fs_compare(system, known = "suspect.wav", questioned = "other-call.wav")
  expect_true(is.finite(result$log10_lr))
  figures <- c(result$log10_lr, result$log10_lr_unbounded)

  printed <- in_python("-c", paste(
    "import formantstat as fs",
    "system = fs.train('reference.csv', method='map', components=2, engine='native')",
    "system.save('from-python.fstat')",
    "result = system.compare('suspect.wav', 'other-call.wav')",
    "print(result.log10_lr, result.log10_lr_unbounded, sep='\\n')",
    sep = "\n"
  ))
  expect_equal(as.numeric(printed), figures, tolerance = 1e-12)

  in_python(
    "-m", "formantstat", "compare", "from-r.fstat",
    "--known", "suspect.wav", "--questioned", "other-call.wav", "--out", "case"
  )
  saved <- reticulate::import("json")$loads(paste(readLines("case/result.json"), collapse = ""))
  expect_equal(c(saved$log10_lr, saved$log10_lr_unbounded), figures, tolerance = 1e-12)
  expect_true(fs_rerun("case")$agrees)

  # Frames keep how they were measured through cbind, which drops attributes.
  frames <- cbind(fs_measure("suspect.wav"), speaker = "suspect")
  again <- predict(fs_load("from-python.fstat"), frames, fs_measure("other-call.wav"))
  expect_identical(again$checks, result$checks)
  expect_equal(c(again$log10_lr, again$log10_lr_unbounded), figures, tolerance = 1e-12)

  manifest <- utils::read.csv("new-speakers.csv", stringsAsFactors = TRUE)
  expect_true(fs_validate(system, manifest)$held_out)
  chosen <- fs_measure(manifest, where = c(speaker = 25), start = 1, channel = 1)
  expect_identical(unique(chosen$speaker), "25")
})

test_that("factors and tibbles train the same system", {
  frames <- simulated_frames(1:14)
  trials <- as.data.frame(quick_train(frames))
  tidy <- tibble::as_tibble(transform(frames, speaker = factor(speaker, sprintf("%03d", 20:1))))
  validation <- fs_validate(fs_workers(quick_train(tidy), jobs = 1))
  expect_identical(as.data.frame(validation), trials)
  expect_s3_class(validation$trials, "tbl_df")
  expect_match(as.character(trials$known_speaker), "^0\\d\\d$")
  expect_equal(validation$metrics$cllr, fs_cllr(trials$log10_lr, trials$same_speaker))
})

test_that("a refused case has NA, a warning and reasons", {
  system <- quick_train(simulated_frames(1:14))
  case <- split(simulated_frames(50), ~session)
  expect_warning(result <- fs_compare(system, case[[1]], case[[2]][1:5, ]), class = "formantstat_warning")
  expect_identical(as.data.frame(result)$log10_lr, NA_real_)
  expect_match(as.data.frame(result)$reasons, "questioned")
  expect_true(FALSE %in% result$checks$passed)
  path <- fs_report(result, withr::local_tempfile(fileext = ".html"))
  expect_match(readLines(path, warn = FALSE), "questioned", all = FALSE)
})

test_that("speakers are enrolled, ranked, added and removed", {
  frames <- split(simulated_frames(1:13, rows = 400), ~session)
  database <- fs_enrol(frames[[1]][frames[[1]]$speaker != "013", ], method = "map", components = 2)
  database$add(frames[[1]][frames[[1]]$speaker == "013", ])
  database$remove("001")
  expect_identical(as.data.frame(database)$speaker, sprintf("%03d", 2:13))
  database <- fs_load(fs_save(database, withr::local_tempfile()))
  ranking <- predict(database, frames[[2]][frames[[2]]$speaker == "013", ], top = 3)
  expect_identical(ranking$rank, 1:3)
  expect_identical(ranking$speaker[1], "013")
})
