# Fits and saves a model for each line of cases.tsv in the working folder, with R's forecasts beside it.
suppressMessages(library(forecast))
cases <- read.delim("cases.tsv", quote = "")
for (row in seq_len(nrow(cases))) {
  case <- cases[row, ]
  y <- ts(scan(text = case$values, quiet = TRUE), start = c(1990, 2), frequency = case$frequency)
  n <- length(y)
  everywhere <- cbind(wave = sin(seq_len(n + 12)), root = sqrt(seq_len(n + 12)))
  x <- everywhere[1:n, ]
  ahead <- if (grepl("xreg", case$call)) everywhere[n + 1:12, ]
  gappy <- replace(y, c(n %/% 3, n %/% 2 + 0:1), NA)
  season <- c(0, 1, 1) * (case$frequency > 1)
  fit <- try(suppressWarnings(eval(str2lang(case$call))), silent = TRUE)
  if (inherits(fit, "try-error")) next
  saveRDS(fit, paste0(row, ".rds"), compress = c("gzip", "bzip2", "xz")[row %% 3 + 1])
  set.seed(1)
  if (identical(class(fit), "Arima")) {
    found <- suppressWarnings(predict(fit, 12, newxreg = ahead))
    table <- c(found$pred) + outer(c(found$se), qnorm(c(0.5, 0.1, 0.025, 0.9, 0.975)))
  } else {
    found <- suppressWarnings(if (is.null(ahead)) forecast(fit, h = 12) else forecast(fit, xreg = ahead))
    table <- c(found$mean, found$lower, found$upper)
  }
  writeBin(c(table), paste0(row, ".bin"))
}
