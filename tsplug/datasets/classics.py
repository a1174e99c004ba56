"""The classic series of R and its packages, with their credits. r_reference/datasets.R exports the values."""

import json
from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Any

_LA = "Shumway and Stoffer, the LA pollution study"
_NOAA = "Mendelssohn, Pacific Fisheries Environmental Laboratory, NOAA"
_DIGGLE = "Diggle (1990)"
_BROCKWELL = "Brockwell and Davis (1991)"
_DURBIN = "Durbin and Koopman (2001)"

CREDITS = {
    "AirPassengers": ("International airline passengers, thousands", "Box, Jenkins and Reinsel (1976), series G"),
    "airmiles": ("Passenger miles on US airlines", "F.A.A. Statistical Handbook of Aviation"),
    "austres": ("Australian residents, thousands", "Brockwell and Davis (1996)"),
    "BJsales": ("Sales", "Box and Jenkins (1976)"),
    "BJsales.lead": ("A leading indicator of BJsales", "Box and Jenkins (1976)"),
    "cmort": ("Cardiovascular deaths in Los Angeles County", _LA),
    "co2": ("CO2 at Mauna Loa, ppm", "Keeling and Whorf, Scripps Institution of Oceanography"),
    "discoveries": ("Great inventions and discoveries", "The World Almanac and Book of Facts (1975)"),
    "EuStockMarkets": ("Closing prices of four European stock indices", "Erste Bank AG, Vienna"),
    "fdeaths": ("Women's deaths from lung diseases in the UK", _DIGGLE),
    "gas": ("Australian gas production", "Australian Bureau of Statistics"),
    "JohnsonJohnson": ("Earnings per Johnson & Johnson share, dollars", "Shumway and Stoffer (2000)"),
    "LakeHuron": ("The level of Lake Huron, feet", _BROCKWELL),
    "ldeaths": ("Deaths from lung diseases in the UK", _DIGGLE),
    "lh": ("Luteinizing hormone in blood, every ten minutes", _DIGGLE),
    "lynx": ("Lynx trapped in Canada", _BROCKWELL),
    "mdeaths": ("Men's deaths from lung diseases in the UK", _DIGGLE),
    "nhtemp": ("Mean temperature in New Haven, Fahrenheit", "Vaux and Brinker (1972)"),
    "Nile": ("The flow of the Nile at Aswan", _DURBIN),
    "nottem": ("Air temperature at Nottingham Castle, Fahrenheit", "Anderson (1976)"),
    "part": ("Particulate levels in Los Angeles County", _LA),
    "presidents": ("Approval of US presidents, with six gaps", "The Gallup Organisation"),
    "rec": ("An index of new fish in the Pacific", _NOAA),
    "Seatbelts": ("Road casualties in Great Britain, with regressors", "Harvey (1989)"),
    "soi": ("The Southern Oscillation Index", _NOAA),
    "sunspot.year": ("Sunspot numbers", "Tong (1996)"),
    "tempr": ("Temperature in Los Angeles County", _LA),
    "UKDriverDeaths": ("Car drivers killed or badly injured in Great Britain", "Harvey (1989)"),
    "UKgas": ("UK gas consumption, millions of therms", _DURBIN),
    "USAccDeaths": ("Accidental deaths in the US", _BROCKWELL),
    "uspop": ("The US population at each census, millions", "McNeil (1977)"),
    "wineind": ("Australian wine sales, bottles", "Time Series Data Library"),
    "woolyrnq": ("Australian woollen yarn production, tonnes", "Time Series Data Library"),
    "WWWusage": ("Users connected to a server, each minute", _DURBIN),
}


def loader(name: str) -> Callable[[], Any]:
    """The function that loads one series, with the description and the source as its docstring."""

    def load() -> Any:
        from tsplug.data.series import ts

        series = _exported()[name]
        if isinstance(series["values"], dict):
            return ts(series["values"], series["start"], series["frequency"])
        values = [float("nan") if value is None else value for value in series["values"]]
        return ts(values, series["start"], series["frequency"]).rename(name)

    load.__doc__ = "{}\n\nSource: {}".format(*CREDITS[name])
    return load


@cache
def _exported() -> dict[str, Any]:
    return json.loads((resources.files("tsplug.datasets") / "series.json").read_bytes())["answers"]
