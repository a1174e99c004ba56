# Exports the series that tsplug.dataset() serves.
source("r_reference/record.R")

series <- list(
  astsa = c("cmort", "tempr", "part", "soi", "rec"),
  datasets = c(
    "AirPassengers", "airmiles", "austres", "BJsales", "BJsales.lead", "co2", "discoveries", "EuStockMarkets",
    "fdeaths", "JohnsonJohnson", "LakeHuron", "ldeaths", "lh", "lynx", "mdeaths", "nhtemp", "Nile", "nottem",
    "presidents", "Seatbelts", "sunspot.year", "UKDriverDeaths", "UKgas", "USAccDeaths", "uspop", "WWWusage"
  ),
  forecast = c("gas", "wineind", "woolyrnq")
)

answers <- list()
for (package in names(series)) for (name in series[[package]]) {
  y <- getExportedValue(package, name)
  values <- if (NCOL(y) > 1) lapply(as.data.frame(y), as.vector) else as.vector(y)
  answers[[name]] <- list(package = package, start = tsp(y)[1], frequency = frequency(y), values = values)
}
record("series", answers, folder = "tsplug/datasets")
