import polars as pl
from polars import col, lit


def outputs(scan):
    lines = scan("text/input.txt", dict(has_header=False, separator="\x01", quote_char=None), word=pl.String)
    return {"words.csv": lines.select(col("word").str.split(" ").explode(empty_as_null=False)).group_by("word").len("count")}
