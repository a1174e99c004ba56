# Reconciled forecasts by hts. It needs two more packages: tsplug r install fpp2 hts
# visnights is fpp2's: quarterly visitor nights in 20 regions of Australia, in millions (Tourism Research Australia).
source("r_reference/record.R")
suppressMessages(library(hts))

nights <- fpp2::visnights
nested <- suppressMessages(hts(nights, characters = c(3, 5)))
# Three states have regions of two kinds in common, which makes a full crossing.
both <- nights[, c("SAUMetro", "SAUInner", "VICMetro", "VICInner", "WAUMetro", "WAUInner")]
crossed <- gts(both, groups = rbind(substr(colnames(both), 1, 3), substr(colnames(both), 4, 8)))

methods <- list(
  bottom_up = list(method = "bu"), top_down = list(method = "tdfp"), ols = list(weights = "ols"),
  wls_struct = list(weights = "nseries"), wls_var = list(weights = "wls"), mint_shrink = list(weights = "mint")
)
# Each series is fitted once for all the methods. hts wants an fmethod even where FUN replaces it.
fits <- new.env()
arima_once <- function(y) {
  key <- sprintf("%.17g", sum(y))
  if (is.null(fits[[key]])) fits[[key]] <- auto.arima(y)
  fits[[key]]
}
bottom <- function(method, series, model = NULL) {
  as.list(as.data.frame(do.call(forecast, c(list(series, h = 8, fmethod = "ets", FUN = model), method))$bts))
}

record("hierarchies", list(
  credit = "Tourism Research Australia, through the R package fpp2",
  visnights = as.list(as.data.frame(nights)),
  nested = list(
    auto_arima = lapply(methods, bottom, nested, arima_once), r.ets = lapply(methods["mint_shrink"], bottom, nested)
  ),
  crossed = list(auto_arima = lapply(methods[-2], bottom, crossed, arima_once))
))
