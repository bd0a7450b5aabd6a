"""Runs one job in Polars' streaming engine: run_polars.py SCRIPT DATA OUT

SCRIPT defines outputs(scan), which returns a lazy frame for each file, and may list in ORDERED the files whose order counts.
"""
import runpy
import sys
from pathlib import Path

import polars as pl

job, data, out = runpy.run_path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])


def scan(path, options=None, **schema):
    return pl.scan_csv(data / path, schema=schema, **(options or {}))


sinks = [
    frame.sink_csv(out / file, datetime_format="%Y-%m-%d %H:%M:%S", maintain_order=file in job.get("ORDERED", ()), lazy=True)
    for file, frame in job["outputs"](scan).items()
]
pl.collect_all(sinks, engine="streaming")
