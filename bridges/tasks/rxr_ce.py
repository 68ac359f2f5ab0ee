"""RxR-CE: longer routes in three languages, for a smaller robot. How well the route was kept to counts first."""

from __future__ import annotations

from dataclasses import replace

from bridges.body import RXR
from bridges.tasks.r2r_ce import NDTW, R2R_CE, ndtw, success
from bridges.tasks.task import Measure

SDTW = Measure.rate("sdtw", "SDTW", lambda walk: None if (kept := ndtw(walk)) is None else success(walk) * kept)
TASK = RXR_CE = replace(
    R2R_CE,
    name="rxr-ce",
    title="RxR-CE",
    measures=(NDTW, SDTW, *(each for each in R2R_CE.measures if each != NDTW)),
    leads=tuple(dict.fromkeys([NDTW.name, SDTW.name, *R2R_CE.leads])),
    body=RXR.name,
    mark=rb'"language"\s*:\s*"[^"]',
)
